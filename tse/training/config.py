"""Every training setting, with its type, its default and its meaning.

Hydra starts from these defaults. The files in conf/ lay a model, a logger or an experiment over
them, and the command line comes last. A model's own keys are explained in its file in conf/model.
"""

from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    StrictBool,
)

TARGET = "_target_"
DEFAULT_VECTORS = "glove.6B.50d"
LOGGERS = ("wandb", "csv", "tensorboard", "mlflow", "none")
NETWORK_KEYS = frozenset({"optimizer", "scheduler", "loss", "init", "teacher"})

Share = Annotated[float, Field(ge=0, le=1)]
Paths = Annotated[list[str], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


class Section(BaseModel):
    """Takes no key but its own, and can't be changed."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )


class OpenSection(Section):
    """Hands its other keys to a class, whose signature they are checked against."""

    model_config = ConfigDict(extra="allow")

    @property
    def options(self) -> dict[str, Any]:
        """The other keys, with any `_target_`."""
        return dict(self.model_extra or {})


class Source(Section):
    """A labelled file, which has a label head of its own unless it names one to share."""

    name: str
    head: str | None = None  # None: its name
    path: str | None = None  # a file or a glob. None: data.train, or else Kaggle's file
    weight: float = Field(default=1.0, gt=0, le=1000)  # how often an epoch shows each row
    balance: bool = False  # whether each label is shown equally often
    long_posts: NonNegativeInt = 0  # how many to add, made by setting its rows among neutral ones
    text_column: str | list[str] | None = None
    label_column: str | None = None
    span_column: str | None = None
    sheet: str | None = None


class Data(Section):
    # Kaggle's files. None: $TSE_DATA_DIR, ./data, kagglehub, and then the bundled sample.
    dir: str | None = None

    train: str | None = None  # your own file, folder, glob or Hugging Face dataset
    val: str | None = None  # validated on, in place of a fold
    test: str | None = None  # scored once, after training
    text_column: str | list[str] | None = None  # None, for each of these: one of the usual names
    label_column: str | None = None
    span_column: str | None = None
    id_column: str | None = None
    encoding: str | None = None  # None: UTF-8, UTF-16 or Windows-1252
    sheet: str | None = None  # of a workbook. None: the first visible one
    skip_bad_rows: bool = False  # count rows that can't be read, and go on

    sources: list[Source] = []  # the first is the one that is validated on
    default_head: str | dict[str, PositiveFloat] | None = None  # or weights. None: the first
    exclude: Paths = []  # files whose posts must reach neither training nor a teacher
    root: str | None = None  # a folder that other settings may refer to, as ${data.root}
    language: Literal["en"] | None = None  # en: posts in other languages get no label

    folds: str | None = None  # a textID,fold file. None: stratified folds
    fold: NonNegativeInt | Literal["all"] = 0  # the one to validate on. all: train on every row
    n_folds: int = Field(default=5, ge=2)
    seed: NonNegativeInt = 0  # of the folds, so that runs with other training seeds share them
    resplit: bool = False  # pool the training and test files, and hold out 1/n_folds for test

    # Whether spans are displaced as the competition's are. None: never for data.train, and judged
    # from the spans for data.dir.
    shifted: bool | None = None


class Model(OpenSection):
    """The other keys go to the network or the classifier. `_target_` names your own network."""

    name: str


class Features(OpenSection):
    """What a classical baseline reads. Each file in conf/features explains its keys."""

    name: str


class Optimizer(OpenSection):
    """AdamW, unless `_target_` names another. The other keys, such as `betas`, go to it."""

    batch_size: PositiveInt = 64  # per device
    lr: NonNegativeFloat = 4e-3
    prior_lr: NonNegativeFloat | None = None  # for the biases towards span lengths. None: as lr
    weight_decay: NonNegativeFloat = 0.01  # of matrices only
    warmup: Share = 0.05  # the share of steps over which the rate rises, before it falls to 0
    epochs: NonNegativeInt = 4
    min_steps: NonNegativeInt = 300  # small data gets more epochs, up to 30, to reach this


class Scheduler(OpenSection):
    """A `_target_` and its arguments, in place of the linear rise and fall."""

    # When it steps. None: after each batch if it takes the number of steps, else after each epoch.
    interval: Literal["step", "epoch"] | None = None


class Loss(OpenSection):
    """For labels, cross-entropy unless `_target_` names another, which takes the other keys."""

    label_weight: NonNegativeFloat = 1.0  # of the label loss, beside the span loss
    # By label, or a list in the labels' alphabetical order. balanced: inversely to their counts.
    class_weights: (
        dict[str, NonNegativeFloat] | list[NonNegativeFloat] | Literal["balanced"] | None
    ) = None
    span_smoothing: Share = 0.0  # the share of a span's target that goes to its near misses
    adversarial: NonNegativeFloat = 0.0  # how far embeddings may be pushed. It doubles the cost


class Teacher(Section):
    models: Paths = []  # saved models whose mean probabilities are learned. Repeat one to weigh it
    tweets: str | list[str] | None = None  # files of unlabelled posts
    augment: NonNegativeInt = 0  # how many more posts to make, by splicing and altering them all
    # How many unlabelled posts to use. A list gives each model its own, so a slow one can do fewer.
    limit: NonNegativeInt | list[NonNegativeInt | None] | None = None
    share: Share = 0.5  # of a labelled row's target that comes from the teachers


class Trainer(OpenSection):
    """All but the first two keys go to Lightning's Trainer, as does any other."""

    gpus: NonNegativeInt = 1  # at most. 0: the CPU
    cuda_graphs: StrictBool | Literal["auto"] = "auto"  # replay recorded steps. true: or stop

    accelerator: Literal["auto", "cpu", "gpu", "cuda"] = "auto"  # gpu: a missing one is an error
    devices: PositiveInt | None = None  # processes per node. None: one per GPU
    num_nodes: PositiveInt = 1
    strategy: str | dict[str, Any] = "auto"
    precision: str = "auto"  # bf16-mixed on a GPU that has it, else 16-mixed
    max_epochs: NonNegativeInt | None = None  # None: from optimizer.epochs and .min_steps
    log_every_n_steps: PositiveInt = 10
    num_sanity_val_steps: int = 0
    enable_progress_bar: bool = True
    enable_model_summary: bool = False


class Callbacks(OpenSection):
    """Any other key adds a callback of Lightning's, by `_target_`."""

    keep: Literal["best", "last"] = "best"  # which weights are saved. last never stops early
    monitor: str | None = None  # picks the best. None: val/jaccard, or val/accuracy without spans
    patience: NonNegativeInt = 8  # validations without a new best before stopping
    checkpoint_seconds: NonNegativeFloat = 120  # the most training that a kill can lose


class Logger(OpenSection):
    """One of `LOGGERS` and its arguments. A `_target_`, here or under any key, adds another."""

    name: str = "none"
    upload_tweets: bool = False  # give W&B a table of predictions for your own data too


class Run(Section):
    """How loggers list the job."""

    name: str | None = None  # None: the model and the overrides
    group: str | None = None  # None: the sweep, or else the model


class Config(Section):
    model: Model
    features: Features | None = None  # only for a classical baseline, which has no NETWORK_KEYS
    data: Data = Data()
    optimizer: Optimizer = Optimizer()
    scheduler: Scheduler | None = None
    loss: Loss = Loss()
    init: str | None = None  # a saved model to start from, or bundled. It keeps its architecture
    teacher: Teacher = Teacher()
    trainer: Trainer = Trainer()
    callbacks: Callbacks = Callbacks()
    logger: Logger = Logger()
    run: Run = Run()
    seed: int = Field(default=0, ge=0, lt=2**32)

    def as_dict(self) -> dict[str, Any]:
        """The keys that this kind of model has, as plain data."""
        values = self.model_dump(exclude=set(NETWORK_KEYS) if self.features else {"features"})
        return values | {"logger": self.logger.model_dump(exclude_unset=True)}
