from evalsite.actions.registry import Action

ACTIONS: list[Action] = []
SYSTEMS = ["generators.stored"]
