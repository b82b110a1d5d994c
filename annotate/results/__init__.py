"""What a study has found: its export, its report and its progress."""
