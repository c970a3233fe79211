"""Names for groups of people, and the neutral words that are read in their place.

A model would otherwise learn that posts which name some groups are often hostile, and hold that
against any post that names them. "Disabled" is not among them, as accounts more often are.
"""

# ruff: noqa: SIM905

# Those with a regular plural.
_MEMBERS = """
    afghan african albanian algerian american arab argentinian armenian asian australian austrian
    bangladeshi belgian bosnian brazilian brit bulgarian cambodian canadian caucasian chilean
    colombian croatian cuban czech dominican egyptian emirati ethiopian european filipina filipino
    german ghanaian greek guatemalan haitian hispanic honduran hungarian indian indonesian iranian
    iraqi israeli italian jamaican jordanian kenyan korean kurd latina latino libyan malaysian
    mexican moroccan nepali nigerian norwegian pakistani palestinian persian peruvian romanian
    russian saudi scot serb serbian somali syrian thai tunisian turk ugandan ukrainian venezuelan
    yemeni zimbabwean spaniard swede black white
    agnostic anglican atheist baptist buddhist catholic christian evangelical hindu jain jew
    lutheran methodist mormon moslem muslim protestant quaker shia sikh sunni
    asexual bisexual gay heterosexual homosexual lesbian pansexual queer transgender transsexual
    foreigner immigrant migrant refugee
    conservative democrat feminist liberal republican male female
""".split()
_ADJECTIVES = """
    aboriginal amish arabic autistic biracial british chinese cisgender congolese danish dutch
    english finnish french indigenous intersex irish islamic japanese jewish kurdish latinx lebanese
    bi blind cis deaf elderly gypsy polish straight transman transwoman
    lgbt lgbtq lgbtqia neurodivergent nonbinary portuguese roma romani scottish spanish sudanese
    swedish swiss taiwanese trans turkish vietnamese welsh
""".split()
_FAITHS = "atheism buddhism catholicism christianity hinduism islam judaism sikhism".split()

STAND_INS = {
    **dict.fromkeys([*_MEMBERS, *_ADJECTIVES], "local"),
    **dict.fromkeys([f"{member}s" for member in _MEMBERS], "locals"),
    **dict.fromkeys(_FAITHS, "religion"),
    **dict.fromkeys(["man", "woman"], "person"),
    **dict.fromkeys(["men", "women"], "people"),
}
