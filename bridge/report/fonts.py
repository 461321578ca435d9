"""Cuts the installed fonts down to static ones that hold just a report's characters.

WeasyPrint needs most of a second for each weight of a variable font, and matplotlib draws one at its thinnest.
HarfBuzz makes the static subset in milliseconds, and it is small enough to embed in the HTML.
"""

import os
import shutil
import string
import subprocess
import sys
import unicodedata
import weakref
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from tempfile import mkdtemp

import uharfbuzz
from fontTools.ttLib import TTFont

from ..core.errors import MissingDependencyError

SANS, SERIF = "Report Sans", "Report Serif"
_SANS_STACK = (
    "Noto Sans,Liberation Sans,Arial,Noto Sans Math,"
    "Noto Sans CJK SC,Source Han Sans SC,PingFang SC,Microsoft YaHei,WenQuanYi Micro Hei,DejaVu Sans"
)
_ITALIC_STACK = "Noto Sans,Liberation Sans,Arial,DejaVu Sans"
_SERIF_STACK = "Noto Serif,Liberation Serif,Times New Roman,DejaVu Serif"
_FONTCONFIG_WEIGHT = {400: 80, 700: 200}
_ALWAYS = frozenset(
    string.ascii_letters + string.digits + string.punctuation + " \u00a0\u2007\u202f−–—×…•≈∞⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
)
_SPACES = frozenset(" \u00a0\u2060")  # Pango sets a space in the font of the character before it
_SHARED_WITH_CHINESE = frozenset("“”")  # full-width in Chinese prose, though a Latin font has them too


@dataclass(frozen=True)
class Face:
    family: str
    weight: int
    italic: bool
    characters: frozenset[str]
    path: Path


@cache
def _installed(stack: str, weight: int, italic: bool) -> list[tuple[str, int]]:
    """Font files and their indices, the best match first."""
    search = os.pathsep.join([str(Path(sys.prefix, "bin")), *os.get_exec_path()])
    program = shutil.which("fc-match", path=search)
    if program is None:
        raise MissingDependencyError("Fonts are found with fontconfig. Install it: `apt install fontconfig`.")
    pattern = f"{stack}:weight={_FONTCONFIG_WEIGHT[weight]}:slant={100 * italic}"
    command = [program, "--sort", "--format", "%{file}\t%{index}\t%{color}\n", pattern]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    fonts = (line.split("\t") for line in lines)
    # The high bits of an index name one instance of a variable font.
    return [(file, int(index) & 0xFFFF) for file, index, colour in fonts if colour != "True"]


def _subset(font: uharfbuzz.Face, characters: frozenset[str], weight: int) -> bytes:
    request = uharfbuzz.SubsetInput()
    request.unicode_set.update(set(map(ord, characters | _SPACES)))
    request.flags = uharfbuzz.SubsetFlags.NO_HINTING
    request.layout_feature_tag_set.discard(int.from_bytes(b"liga"))  # so that "fit" can be searched for
    if font.has_var_data:
        request.pin_all_axes_to_default(font)
        request.pin_axis_location(font, "wght", min(weight, 600))
    cut = TTFont(BytesIO(uharfbuzz.subset(font, request).blob.data), recalcTimestamp=False)
    # Two weights of one variable font would share a PostScript name, by which matplotlib tells glyphs apart.
    for record in cut["name"].names:
        if record.nameID == 6:
            record.string = f"{record.toUnicode().partition('-')[0]}-{weight}"
    content = BytesIO()
    cut.save(content)
    return content.getvalue()


class Typefaces:
    def __init__(self, characters: frozenset[str]) -> None:
        self._folder = Path(mkdtemp(prefix="foldbridge-fonts-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self.faces = [*self._cover(characters, 400), *self._cover(characters, 700)]
        for family, stack, weight, italic in [
            (SANS, _ITALIC_STACK, 400, True),
            (SANS, _ITALIC_STACK, 700, True),
            (SERIF, _SERIF_STACK, 400, False),
            (SERIF, _SERIF_STACK, 400, True),
            (SERIF, _SERIF_STACK, 700, False),
        ]:
            self.faces.append(next(self._cut(characters, family, stack, weight, italic)))

    def _cut(self, characters: frozenset[str], family: str, stack: str, weight: int, italic: bool) -> Iterator[Face]:
        """From each font in turn, the characters that those before it lack."""
        chinese = "。" in characters
        # WeasyPrint mixes up the glyphs of two files that share a family, weight and style.
        families = chain([family], (f"{family} Fallback{number}" for number in count(1)))
        for file, index in _installed(stack, weight, italic):
            font = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(file), index)
            known = font.unicodes
            covered = frozenset(each for each in characters if ord(each) in known)
            if chinese and ord("。") not in known:
                covered -= _SHARED_WITH_CHINESE
            if covered:
                data = _subset(font, covered, weight)
                path = self._folder / f"{sha256(data).hexdigest()[:16]}.ttf"
                path.write_bytes(data)
                yield Face(next(families), weight, italic, covered, path)
                characters -= covered
            if not characters:
                return

    def _cover(self, characters: frozenset[str], weight: int) -> list[Face]:
        faces = list(self._cut(characters, SANS, _SANS_STACK, weight, False))
        if lacking := sorted(characters.difference(*(face.characters for face in faces)), reverse=True):
            shown = ", ".join(f"{each} (U+{ord(each):04X})" for each in lacking[:3])
            raise MissingDependencyError(
                f"No installed font has {shown}, so the report would show empty boxes. For Chinese, run "
                "`apt install fonts-noto-cjk` or `conda install -c conda-forge font-ttf-noto-cjk`. For any other "
                "character, install a font that has it, such as those of fonts-noto-core, or take it out of the study."
            )
        return faces

    def sans(self, weight: int) -> list[Face]:
        """The upright faces that between them have every character."""
        return [face for face in self.faces if face.family != SERIF and face.weight == weight and not face.italic]

    @cached_property
    def sans_stack(self) -> str:
        return ",".join(f"'{face.family}'" for face in max(self.sans(400), self.sans(700), key=len))

    @cached_property
    def css(self) -> str:
        stacks = f"html{{--sans:{self.sans_stack},sans-serif;--serif:'{SERIF}',{self.sans_stack},serif}}\n"
        return stacks + "".join(
            f'@font-face{{font-family:"{face.family}";font-weight:{face.weight};'
            f"font-style:{'italic' if face.italic else 'normal'};"
            f"src:url(data:font/ttf;base64,{b64encode(face.path.read_bytes()).decode()})}}\n"
            for face in self.faces
        )

    @cached_property
    def advances(self) -> dict[str, float]:
        """The width of each character of the figures' type, in ems."""
        widths = {}
        for face in self.sans(400):
            font = uharfbuzz.Font(uharfbuzz.Face(face.path.read_bytes()))
            for character in face.characters:
                widths[character] = font.get_glyph_h_advance(font.get_nominal_glyph(ord(character))) / font.face.upem
        return widths


def typefaces(text: str) -> Typefaces:
    """Reports that add no new character to their language's own share one set."""
    visible = {each for each in set(text) if unicodedata.category(each) not in ("Cc", "Cf", "Zl", "Zp")}
    return _typefaces(_ALWAYS | {each for each in visible if "VARIATION SELECTOR" not in unicodedata.name(each, "")})


_typefaces = lru_cache(maxsize=2)(Typefaces)
