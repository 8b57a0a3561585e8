"""The stub that shows type checkers the shipped factories agrees with them. `make lint` checks usage.py."""

import ast
import inspect
from pathlib import Path

import kvtest
from kvtest.bundles.base import find_bundle

STUB = ast.parse(Path(kvtest.__file__).with_name("bundles").joinpath("shipped.pyi").read_text())
CLASSES = {node.name: node.body for node in STUB.body if isinstance(node, ast.ClassDef)}
COMMON = [node.target.id for node in CLASSES["Common"] if isinstance(node, ast.AnnAssign)]


def own_part(function):
    """Its signature without the first parameter, the values of its defaults, or what every factory takes."""
    arguments = function.args
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return (
        [ast.unparse(each) for each in arguments.args[1:]],
        len(arguments.defaults),
        arguments.vararg and ast.unparse(arguments.vararg),
        [(ast.unparse(each), default is None) for each, default in keywords if each.arg not in COMMON],
        ast.unparse(function.returns),
    )


def test_each_factory_is_there_with_its_own_signature():
    bundles = map(find_bundle, ("kubernetes", "kubevirt", "vm-import"))
    sources = {name: inspect.getsource(factory) for bundle in bundles for name, factory in bundle.factories.items()}

    stubbed = {function.name: own_part(function) for function in CLASSES["Factories"]}

    assert stubbed == {name: own_part(ast.parse(source).body[0]) for name, source in sources.items()}


def test_a_factory_takes_all_that_the_stub_calls_common(make):
    assert make.pod(**dict.fromkeys(COMMON)).name
