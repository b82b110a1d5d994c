"""Seq2Seq, EmoEmb, ECM and EmoDS. Only `kind` knows of Django."""
