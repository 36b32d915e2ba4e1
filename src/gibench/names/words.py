"""The words in a name that are not names, in lower case and without full stops."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words(
    """
    mr mrs ms miss mx mister missus madam sir dame dr doctor prof professor assoc asst
    associate assistant emeritus emerita reverend rev revd father mother brother sister pastor rabbi
    archbishop cardinal pope saint judge senator president governor honourable honorable captain
    capt colonel lieutenant lieut sergeant admiral general commander brigadier
    monsieur madame mademoiselle mme mlle docteur docteure professeur professeure maître père sœur
    soeur abbé
    herr herrn frau fräulein doktor professorin dipl habil univ priv-doz
    señor señora señorita senor senora senorita sr sra srta doña dña dra doctora profesor profesora
    profa arq lic licenciado licenciada lcdo lcda licda padre fray
    senhor senhora doutor doutora professora
    signor signore signora signorina sigra dott dottssa ssa dottor dottore dottoressa professore
    professoressa profssa avv
    dhr mevr mevrouw meneer mijnheer drs fru frk frøken fröken pani paní mgr inż judr mudr rndr
    engr shri smt shrimati sheikh sheikha shaikh ustaz ustazah puan encik datuk datin dato
    господин госпожа г-н г-жа доктор д-р проф профессор κος κα δρ
    السيد السيدة الدكتور الدكتورة دكتور دكتورة الشيخ الأستاذ الأستاذة מר גברת
    श्री श्रीमती डॉ นาย นาง นางสาว
    """
)

DOTTED_TITLES = _words(
    """
    adv arch cand col dir doc doz eng fam gen gov hab hon ing mag maj med mons nat phil
    pres priv rag rep rer sen sig sri
    """
)
"""Titles only when written with a full stop: Gen, Hon and Phil are names."""

STYLES = _words(
    """
    the lord count countess baroness baronet duchess archduke archduchess viscount viscountess
    emperor empress comte comtesse graf gräfin freiherr freifrau
    """
)
"""Titles that after a comma begin a style, and no given name: "Ann Lee, Baroness Lee"."""

RANKS = _words("king queen prince princess lady baron bishop major master imam")
"""Titles in a full name, but names in a column of given names."""

NAMES_OR_TITLES = _words("don dom dona earl duke dean col ing")
"""Titles only when a whole name follows."""

SUFFIXES = _words(
    """
    jr jnr sr snr ii iii iv vii viii
    phd dphil md msc bsc mba mph mphil llb llm dds dvm edd psyd pharmd dsc mbbs rn cpa
    esq esquire obe mbe cbe kbe dbe qc frs frcp frcs facs facp ret retd mpa ceo cfo cto
    """
)

NAMES_OR_SUFFIXES = _words("junior júnior senior filho neto fils hijo")

PARTICLES = _words(
    """
    von vom zu zum zur der den de dos das della delle degli dei dello las los het af
    binti binte bint ibn s/o d/o w/o a/l a/p and und et &
    """
)
"""What begins or joins surnames, and is no one's given name."""

NAMES_OR_PARTICLES = _words("van ben bin al el da di do du des del dal la le lo ter ten op mac")

SHORT_SURNAMES = _words("li wu xu yu lu hu he ho oh ye gu fu qi xi yi ko")
"""Pairs of capitals that are more often a surname than initials."""

LEADING_SURNAMES = _words(
    """
    wang zhang liu huang zhao zhou zheng xie guo luo deng wong cheung leung
    park choi hwang kwon
    nguyen nguyễn tran trần pham phạm huynh huỳnh phan
    """
)
"""Surnames that are often written first, and are hardly ever given names."""

VOWELLESS_NAMES = _words("ng lv")

PLACEHOLDERS = _words("unknown anonymous anon none null n/a fnu")

LISTED = (
    TITLES
    | STYLES
    | RANKS
    | NAMES_OR_TITLES
    | SUFFIXES
    | NAMES_OR_SUFFIXES
    | PARTICLES
    | NAMES_OR_PARTICLES
    | LEADING_SURNAMES
    | PLACEHOLDERS
)
