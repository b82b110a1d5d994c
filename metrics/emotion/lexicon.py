"""The words that express each emotion."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from evalsite.emotions import emotion_name
from evalsite.errors import UserError
from evalsite.wording import quoted

_FORMAT = 1
_FILE = "lexicon.json"
_FIELDS = {
    "word": ("words", "term", "token", "词", "词语", "単語"),
    "emotion": ("label", "category", "情感", "情绪", "感情"),
    "association": ("flag",),
}


@dataclass(frozen=True)
class Lexicon:
    words: dict[str, list[str]]
    """Lower-cased, strongest first. An emotion without words is absent."""

    @property
    def signature(self) -> str:
        content = json.dumps({emotion: sorted(words) for emotion, words in sorted(self.words.items())})
        size = sum(map(len, self.words.values()))
        return f"{size}w-{hashlib.sha256(content.encode()).hexdigest()[:8]}"

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps({"format": _FORMAT, "words": self.words}))

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        stored = json.loads((folder / _FILE).read_bytes())
        if stored["format"] != _FORMAT:
            raise UserError("This lexicon was stored by another version of evalsite; train it again.")
        return cls(stored["words"])


def read_lexicon(path: Path) -> Lexicon:
    """A table with a `word` and an `emotion` column. Rows whose `association` is 0 are passed over."""
    from evalsite.tables.reading import read_table

    table = read_table(path, _FIELDS)
    if "word" not in table or "emotion" not in table:
        raise UserError(f"{table.name} is not a lexicon; head its columns 'word' and 'emotion'.")
    words: dict[str, dict[str, None]] = {}
    rows = zip(table["word"], table["emotion"], table.get("association"), strict=True)
    for index, (word, label, association) in enumerate(rows):
        word, emotion = word.strip().lower(), emotion_name(label)
        if not word or association.strip() in ("0", "0.0"):
            continue
        if not emotion or emotion.isdecimal():
            raise table.refusal(index, f"give {quoted(word)} the name of its emotion, such as joy.")
        words.setdefault(emotion, {})[word] = None
    if not words:
        raise UserError(f"{table.name} has no words; give a word and its emotion in each row.")
    return Lexicon({emotion: list(found) for emotion, found in words.items()})
