"""Emoticons chosen by emotion and strength: section 5 of Nishio, Miura and Han 2013."""
