from ensemble.classifiers.base import Classifier
from ensemble.discovery import discover


def test_a_new_file_is_all_that_a_classifier_needs(tmp_path, monkeypatch):
    package = tmp_path / "more_classifiers"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "bolder.py").write_text(
        "from ensemble.classifiers.cosine import Cosine\n"
        "class Helper(Cosine): pass\n"
        "class Bolder(Helper): name = 'bolder'; position = 1\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert list(discover("more_classifiers", Classifier)) == ["bolder", "cosine"]
