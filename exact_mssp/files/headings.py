"""What the heading of a column, or the name of a row, says that it holds."""

import re

_IDENTIFIER = r"(id|name|code|number|no)?s?"
_SPECIES = (
    r"((morpho)?species|spp?|taxon|taxa|z?otu|asv|feature|word|clonotype|haplotype)"
    rf"{_IDENTIFIER}|(scientific|latin|common)name|binomial|representativesequence"
)
_SITES = rf"(site|plot|sample|group|station|quadrat|transect|location|locality){_IDENTIFIER}"
_NAMES = r"(id|name|code|type|label|cluster|var\d)s?"
_COUNTS = (
    r"n|(count|abundance|individual|read|number)s?|abund|freq|frequency|quantity|times(seen)?"
    r"|(n|no|num|number)(of)?(individuals|ind|reads|observations|obs)|(individual|read)count"
)
_NUMBER_OF_SPECIES = r"(n|no|num|number)(of)?(species|taxa|otus)"
_REMARKS = r"(remark|note|comment|description)s?|taxonomy"
_EFFORT = (
    r"(sampling|survey)?effort|trap(night|day)s|samplesize|(n|no|num|number)?(of)?"
    r"(plots|quadrats|samples|sites|transects|traps|visits|surveys|(sampling)?units)"
)
_CIRCUMSTANCES = (
    r"(survey|sampling|sample|collection|census|decimal|body|plot|tree|record|row)?"
    r"(year|yr|month|week|day|date|time|season|visit|lat|latitude|lon|long|longitude|easting"
    r"|northing|elev|elevation|altitude|depth|area|ph|temp|temperature|rainfall|salinity|weight"
    r"|mass|length|height|dbh|diameter|age|rank|replicate|rep|id|tag|taxid|no|index|confidence)"
    r"(m|cm|mm|km|m2|ha|g|kg)?"
)
_SUMMARIES = (
    r"mean|average|median|sd|min|max|percent|percentage|proportion|(species)?richness"
    rf"|{_NUMBER_OF_SPECIES}"
)
_HIGHER_TAXA = r"genus|genera|family|order|class|phylum|kingdom"
_LARGER_PLACES = (
    r"region|block|country|state|province|county|district|island|forest|park|reserve|zone|farm"
    r"|field|stand|lake|river|stream|habitat|treatment"
)
_TOTAL_WORD = re.compile(r"(?<![a-z])((sub|grand|row|col)?(totals?|sums?))(?![a-z])", re.I)


def _says(pattern: str, heading: str) -> bool:
    """Return whether the heading matches the pattern.

    Capitals, spaces, punctuation and a unit in brackets make no difference.
    """
    bare = re.sub(r"\(.*\)$|\[.*\]$|[\W_]", "", heading.lower())
    return re.fullmatch(pattern, bare) is not None


def names_species(heading: str) -> bool:
    return _says(_SPECIES, heading)


def names_sites(heading: str) -> bool:
    return _says(_SITES, heading)


def names_something(heading: str) -> bool:
    """Return whether the heading is one for names, even if, like `id`, it does not say of what."""
    return _says(f"{_NAMES}|{_SPECIES}|{_SITES}", heading)


def groups_species(heading: str) -> bool:
    return _says(f"({_HIGHER_TAXA}){_IDENTIFIER}", heading)


def groups_sites(heading: str) -> bool:
    return _says(f"({_LARGER_PLACES}){_IDENTIFIER}", heading)


def is_numbered_species(name: str) -> bool:
    return _says(rf"({_SPECIES})\d+", name)


def is_numbered_site(name: str) -> bool:
    return _says(rf"({_SITES})\d+", name)


def says_count(heading: str) -> bool:
    return _says(_COUNTS, heading)


def says_number_of_species(heading: str) -> bool:
    return _says(_NUMBER_OF_SPECIES, heading)


def says_remarks(heading: str) -> bool:
    return _says(_REMARKS, heading)


def says_effort(heading: str) -> bool:
    return _says(_EFFORT, heading)


def says_circumstance(heading: str) -> bool:
    """Return whether the heading is for a fact about a record, such as its year or its depth."""
    return _says(_CIRCUMSTANCES, heading)


def says_summary(heading: str) -> bool:
    return _says(_SUMMARIES, heading)


def says_total(heading: str) -> bool:
    is_all = _says(r"all(sites|species|plots|samples)?|overall|pooled|total\w+", heading)
    return is_all or _TOTAL_WORD.search(heading) is not None
