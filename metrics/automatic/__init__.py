"""Automatic scores: text becomes statistics for each response, and resampling works on those."""
