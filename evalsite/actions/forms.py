"""A form from an action's signature, for pages and the API. A file can only be an upload."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from evalsite.actions.parameters import Parameter, parameters
from evalsite.actions.registry import Action, actions
from evalsite.errors import UserError

MAX_NAME_BYTES = 200


def offered_actions() -> dict[str, Action]:
    """By slug. The others are commands only."""
    return {action.slug: action for action in actions().values() if action.title}


def offered_parameters(action: Action) -> list[Parameter]:
    return [parameter for parameter in parameters(action) if not parameter.option.command_only]


def upload_key(parameter: Parameter) -> str:
    """An option that is a file or a stored name has a field for each."""
    return f"{parameter.key}_file" if parameter.takes_text else parameter.key


class ActionForm(forms.Form):
    def __init__(self, action: Action, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.parameters = offered_parameters(action)
        self.options: dict[str, Any] = {}
        self._advanced: set[str] = set()
        for parameter in self.parameters:
            for key, field in _fields(parameter):
                self.fields[key] = field
                if parameter.option.advanced:
                    self._advanced.add(key)

    def main_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self._advanced]

    def advanced_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in self._advanced]

    def has_advanced_errors(self) -> bool:
        return bool(self._advanced & set(self.errors))

    def needs_member(self) -> bool:
        return any(each.option.members_only and self.options.get(each.name) for each in self.parameters)

    def clean(self) -> None:
        if self.errors:
            return
        for parameter in self.parameters:
            try:
                if (value := self._value(parameter)) not in (None, "", []):
                    parameter.check(value)
                    self.options[parameter.name] = value
                elif parameter.required:
                    raise UserError("Choose one, or upload a file.")
            except UserError as error:
                self.add_error(parameter.key, str(error))

    def _value(self, parameter: Parameter) -> Any:
        typed = self.cleaned_data[parameter.key]
        uploaded = self.cleaned_data[upload_key(parameter)] if parameter.takes_file else None
        if uploaded and typed and parameter.takes_text:
            raise UserError("Choose a stored one or upload a file, not both.")
        return uploaded or typed


class _Uploads(forms.FileField):
    def __init__(self, many: bool, **kwargs: Any) -> None:
        widget = forms.FileInput()
        widget.allow_multiple_selected = many
        widget.attrs["multiple"] = many
        super().__init__(widget=widget, allow_empty_file=True, **kwargs)

    def clean(self, data: Any, initial: Any = None) -> Any:
        if not self.widget.allow_multiple_selected:
            return self._checked(data)
        return [file for file in map(self._checked, data or [None]) if file]

    def _checked(self, data: Any) -> UploadedFile | None:
        file: UploadedFile | None = super().clean(data)
        if file and len(str(file.name).encode()) > MAX_NAME_BYTES:
            raise forms.ValidationError("Give the file a shorter name.")
        return file


class _ListInput(forms.Textarea):
    """Takes a repeated field as well as lines."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        return "\n".join(data.getlist(name))


class _Texts(forms.CharField):
    def __init__(self, commas: bool, **kwargs: Any) -> None:
        super().__init__(widget=_ListInput({"rows": 1 if commas else 2}), **kwargs)
        self.commas = commas

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        parts = (text.replace(",", "\n") if self.commas else text).splitlines()
        return [part.strip() for part in parts if part.strip()]


class _Name(forms.CharField):
    """Offers the names there are, but leaves it to the action to refuse another."""

    def __init__(self, names: list[str], **kwargs: Any) -> None:
        blank = [] if kwargs["required"] and names else [("", "—" if names else "None yet")]
        super().__init__(widget=forms.Select(choices=[*blank, *((name, name) for name in names)]), **kwargs)


def _fields(parameter: Parameter) -> Iterator[tuple[str, forms.Field]]:
    either = parameter.takes_file and parameter.takes_text
    common = {
        "label": parameter.label,
        "help_text": parameter.option.help,
        "required": parameter.required and not either,
    }
    if either:
        yield parameter.key, _typed_field(parameter, common | {"help_text": ""})
        yield upload_key(parameter), _Uploads(parameter.many, **common | {"label": "or upload"})
    elif parameter.takes_file:
        yield parameter.key, _Uploads(parameter.many, **common)
    else:
        yield parameter.key, _typed_field(parameter, common)


def _typed_field(parameter: Parameter, common: dict[str, Any]) -> forms.Field:
    common = common | {"initial": parameter.default}
    choices = [(value, value) for value in parameter.literals]
    if bool in parameter.types:
        return forms.BooleanField(**common)
    if choices and parameter.many:
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **common)
    if choices:
        blank = [] if parameter.required or parameter.default else [("", "—")]
        return forms.ChoiceField(choices=blank + choices, **common)
    if parameter.many:
        field = _Texts(parameter.option.commas, **common)
        if parameter.option.choices and parameter.takes_file:
            field.widget = _NameInList(
                choices=[("", "—"), *((name, name) for name in parameter.option.choices())]
            )
        return field
    if parameter.option.choices:
        return _Name(list(parameter.option.choices()), **common)
    if parameter.takes_text:
        return forms.CharField(**common)
    return (forms.FloatField if float in parameter.types else forms.IntegerField)(**common)


class _NameInList(forms.Select):
    value_from_datadict = _ListInput.value_from_datadict
