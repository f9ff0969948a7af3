"""What a model knows of its corpus's form: who speaks in a chat, and how verse rhymes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lmrepl.api.core import ModelCore
from lmrepl.errors import OptionError

if TYPE_CHECKING:
    from lmrepl.corpus.chat import Chat
    from lmrepl.corpus.forms import Form
    from lmrepl.corpus.verse import Verse
    from lmrepl.tasks.forms.composing import Composer
    from lmrepl.tasks.writing.material import Material


class Forms(ModelCore):
    _composer: Composer | None = None

    @property
    def material(self) -> Material:
        """What `write` knows of the corpus."""
        self.find_corpus()
        return self.texts.material

    @property
    def form(self) -> Form | None:
        self.find_corpus()
        return self.bundle.form

    @property
    def chat(self) -> Chat | None:
        from lmrepl.corpus.chat import Chat

        return self.form if isinstance(self.form, Chat) else None

    @property
    def verse(self) -> Verse:
        """For any other text, it has no scheme, and only the rhymes that spelling shows."""
        from lmrepl.corpus.verse import Verse

        return self.form if isinstance(self.form, Verse) else Verse()

    @property
    def speakers(self) -> list[str]:
        """The people of its chat, if it has learnt one."""
        return list(self.chat.names) if self.chat else []

    def check_speaker(self, name: str | None) -> None:
        if name is None:
            return
        if (chat := self.chat) is None:
            how = "train it on a whole chat, without --keep-lines"
            raise OptionError(f"--speaker picks one person of a chat, and {self.name} knows none; {how}.")
        chat.require(name)

    @property
    def composer(self) -> Composer:
        from lmrepl.tasks.forms.composing import Composer
        from lmrepl.tasks.names import Names

        material = self.material
        if self._composer is None or self._composer.material is not material:
            names = Names(self.predictor("raw"), self.texts.sequences)
            self._composer = Composer(material, names, self.chat, self.verse, self.is_pretrained)
        return self._composer
