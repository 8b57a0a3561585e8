"""Which view an object comes in, when several are declared for its kind."""

import subprocess
import sys

import kvtest
from kvtest.api import core
from kvtest.api.objects import view_of
from kvtest.runtime import Object


def test_a_view_of_a_kind_that_has_one_already_is_used_only_where_it_is_passed(cluster, make):
    class Pod(Object, api_version="v1", resource="pods"):
        pass

    name = cluster.create(make.pod().raw).name

    assert isinstance(cluster.get(Pod, name), Pod)
    assert isinstance(cluster.seed(Pod(make.pod().raw))[0], Pod)
    assert isinstance(cluster.get("Pod", name), core.Pod)
    assert isinstance(cluster.create(make.pod().raw), core.Pod)


def test_that_holds_even_if_it_is_declared_before_ours_is_imported():
    program = """
from kvtest.api.objects import Object, view_of
class Job(Object, api_version="batch/v1", resource="jobs"): pass
print(type(view_of(Job().raw)).__module__)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "kvtest.api.workloads\n"


def declare(kind):
    class Declared(Object, api_version="views.example.com/v1", kind=kind, resource=f"{kind.lower()}s"):
        pass

    return Declared


def test_a_view_of_ones_own_kind_is_found():
    sprocket = declare("Sprocket")

    assert type(view_of(sprocket().raw)) is sprocket


def test_the_views_that_a_bundle_names_are_not_displaced():
    class Pulleys(kvtest.Bundle):
        views = (declare("Pulley"),)

    assert type(view_of(declare("Pulley")().raw)) is Pulleys.views[0]
