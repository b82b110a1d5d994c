from benchmarks.interfaces.commands import untimed_commands


def test_every_command_is_timed():
    assert untimed_commands() == set()
