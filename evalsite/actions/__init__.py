"""An action is one function. Its signature declares its options for the command and the page."""
