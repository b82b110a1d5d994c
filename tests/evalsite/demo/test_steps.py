import inspect

from evalsite.actions.registry import actions
from evalsite.demo.steps import demo_steps


def test_each_step_is_a_call_that_its_action_accepts():
    for step in demo_steps():
        bound = inspect.signature(actions()[step.action].function).bind(**step.options)
        assert all(path.is_file() for path in bound.arguments.get("files", ()))
