"""A protocol is data: the kind of item, the questions, and what annotators are told."""
