class UserError(ValueError):
    """A mistake that the user can mend. Its text is one sentence that says what to change."""
