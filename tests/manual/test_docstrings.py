"""Every public function and class explains itself, with an example that runs."""

import doctest
import inspect

import pytest

import probkit as pk

PUBLIC = {
    f"{module.__name__}.{name}": thing
    for module in (pk, pk.qin, pk.herz)
    for name in module.__all__
    if callable(thing := getattr(module, name)) and not (inspect.isclass(thing) and issubclass(thing, Exception))
}


@pytest.mark.parametrize("name", PUBLIC)
def test_its_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(PUBLIC[name], globs={}):
        runner.run(example)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("name", PUBLIC)
def test_its_arguments_have_real_types(name):
    parameters = inspect.signature(PUBLIC[name]).parameters.values()
    assert not [one.name for one in parameters if one.annotation is object and one.kind is not one.VAR_KEYWORD]
