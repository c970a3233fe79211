"""The bodies of requests and responses, as OpenAPI shows them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

Name = Annotated[str, Field(max_length=200)]
Names = Annotated[list[Name | None], Field(fail_fast=True)]
# Checked one at a time, so that a bad text fails only itself.
Text = Annotated[Any, WithJsonSchema({"type": ["string", "null"]})]


class PredictRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"texts": ["So cooooool"]}]}
    )

    texts: list[Text]
    sentiments: Name | Names | None = Field(
        None, description="The labels for spans to explain: one for all the texts, or one for each"
    )
    about: Name | Names | None = Field(
        None, description="Names to give the sentiment towards: one for all, or one for each"
    )
    opinions: bool = Field(False, description="Add a label and a span for each clause")
    head: Name | None = Field(None, description="The source whose convention labels are to follow")
    any_language: bool = Field(False, description="Label posts that aren't in English too")


class Opinion(BaseModel):
    label: str
    confidence: float
    span: str
    start: int
    end: int


class Prediction(BaseModel):
    label: str = Field(description="Empty for a post that is blank, deleted, foreign or at fault")
    confidence: float | None
    span: str
    start: int = Field(description="In Unicode code points, as is `end`")
    end: int
    probabilities: dict[str, float]
    score: float | None = Field(description="The probability of positive less that of negative")
    opinions: list[Opinion] | None = Field(None, description="Present if asked for")
    error: str | None = Field(None, description="Present if this text was at fault")


class PredictResponse(BaseModel):
    predictions: list[Prediction]


class Health(BaseModel):
    status: str = "ok"
    version: str = Field(description="Of tse")
    model: str = Field(description="The digest of the model's files and head")
    labels: list[str]
    heads: list[str]


class Refusal(BaseModel):
    detail: str
