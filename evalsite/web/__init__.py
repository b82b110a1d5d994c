"""What all the researchers' pages share: forms, reports, downloads and errors."""
