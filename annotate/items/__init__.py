"""From a dataset to the frozen items of a study."""
