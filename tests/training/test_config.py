import pytest
from pydantic import ValidationError

from tse.training.checks import parse
from tse.training.compose import CONF, composed

GROUPS = ("model", "logger", "experiment", "sweep")
CHOICES = [f"{group}={path.stem}" for group in GROUPS for path in (CONF / group).glob("*.yaml")]
TEACHERS = ["teacher.models=[a]", "teacher.tweets=b.txt"]
REQUIRED = {
    "model=custom": ["model._target_=a.B"],
    "experiment=general": ["data.root=a"],
    "experiment=bundled": ["data.root=a", "model.vectors=b", *TEACHERS],
    "experiment=assistant": ["data.root=a", "model.vectors=b", *TEACHERS],
    "experiment=distilled": ["init=a", *TEACHERS],
    "experiment=distilled_classifier": TEACHERS,
}


@pytest.mark.parametrize("choice", sorted(CHOICES))
def test_every_configuration_is_valid_and_survives_saving(choice):
    config = parse(composed([choice, *REQUIRED.get(choice, [])]))
    assert ("features" in config.as_dict()) != ("optimizer" in config.as_dict())
    assert parse(config.as_dict()).as_dict() == config.as_dict()


def test_a_job_cannot_write_into_it():
    config = parse(composed([]))
    with pytest.raises(ValidationError, match="frozen"):
        config.optimizer.lr = 1
    config.model.options["vectors"] = "changed"
    assert config.model.options["vectors"] == "auto"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("+sead=1", "no setting sead. Did you mean seed"),
        ("model.hiden_size=3", "model.hiden_size"),
        ("+model.hiden_size=3", "Did you mean model.hidden_size"),
        ("model=compact +model.labels=3", "no setting model.labels"),
        ("+data.vall=a.csv", "Did you mean data.val"),
        ("+optimizer.momentum=0.9", "no setting optimizer.momentum"),
        ("+loss.label_smoothing=0.1", "no setting loss.label_smoothing"),
        ("+callbacks.patiense=1", "Did you mean callbacks.patience"),
        ("+teacher.model=a", "Did you mean teacher.models"),
        ("trainer.max_epocs=1", "Did you mean trainer.max_epochs"),
        ("trainer.callbacks=[]", "trainer.callbacks is set by tse"),
        ("logger=csv +logger.project=a", "no setting logger.project"),
        ("+logger.project=a", "no setting logger.project"),
        ("data.sources=[{path:a.csv}]", "data.sources.0.name must be set"),
        ("optimizer.batch_size=0", "optimizer.batch_size must be greater than 0, not 0"),
        ("loss.span_smoothing=2", "loss.span_smoothing must be less than or equal to 1"),
        ("trainer.cuda_graphs=off", "trainer.cuda_graphs must be a valid boolean or 'auto'"),
        ("data.fold=every", "data.fold must be a valid integer or 'all', not 'every'"),
        ("+loss.class_weights=[1,-1,1]", "loss.class_weights.1 must be greater than or equal"),
        ("+features=tfidf", "bilstm_crf takes no features"),
        ("model=svm +optimizer.lr=1", "optimizer.lr would have no effect: it is for networks"),
        ("model=svm +loss.class_weights=balanced", "loss.class_weights would have no effect"),
        ("model=svm trainer.max_epochs=3", "trainer.max_epochs would have no effect"),
        ("model=svm +callbacks.x._target_=a.B", "callbacks.x would have no effect"),
        ("model=svm model.vectors=a.txt", "model.vectors would have no effect"),
        ("model=svm +model.hidden_size=3", "hidden_size"),
        ("model=svm +features.stemm=true", "Did you mean features.stem"),
        ("model=svm features=word2vec +features.stem=true", "features.stem would have no effect"),
        ("teacher.augment=9", "teacher.augment would have no effect"),
        ("data.val=a.csv data.fold=1", "data.fold would have no effect"),
        ("data.train=a.csv data.dir=b", "data.dir would have no effect"),
        ("trainer.max_epochs=2 optimizer.epochs=9", "optimizer.epochs would have no effect"),
        ("callbacks.keep=last callbacks.patience=1", "callbacks.patience would have no effect"),
    ],
)
def test_a_faulty_key_is_named_before_any_data_is_read(train, monkeypatch, overrides, message):
    monkeypatch.setenv("TSE_DATA_DIR", "absent")
    with pytest.raises(SystemExit, match=message):
        train(*overrides.split())
