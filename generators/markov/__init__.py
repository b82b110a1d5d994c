"""Utterances grown from a topic pair: sections 2 and 3 of Nishio, Miura and Han 2013."""
