"""Makes results into values that can be stored, and that every later release can open.

A pickle names a public class as `exact_mssp.NAME`, and any other part of a result as
`exact_mssp.stored.NAME`. So a definition may move, but the names below must stay.
"""

import lazy_loader

HOMES = {
    "arithmetic.exact_floats": ["exact_under_floats"],
    "arithmetic.safe_expressions": ["AsWritten", "CancellingSum", "Quadrature"],
    "arithmetic.special": ["Hypergeometric", "LargeGamma", "LargePower", "UpperGamma"],
    "arithmetic.discrete_mean": ["DiscreteMean"],
    "checking.tables.manuscript": ["CellVerdict", "TableVerdict"],
    "components.per_group": ["PerGroup"],
    "components.substitution": ["Substitution"],
    "components.user_function": ["_UserFunction"],
    "ewens.formulas": ["Transitions"],
    "ewens.survival": ["Interval", "SurvivalPredictive"],
    "ewens.variety": ["_Sample", "_frequency_count_outcomes"],
    "inference.count_tables.count_table": ["CountTable"],
    "manuscripts.report": ["Finding", "PaperVerdict"],
    "meaning.declared.joint_model": ["JointModel"],
    "meaning.roles": ["Binding", "Role", "Shape", "Source"],
    "models.catalogue": ["CatalogueEntry"],
    "models.compound": ["CompoundIntegral"],
    "models.finite_mixture": ["MFMWeight"],
    "models.gm_dirichlet": ["GMSeries"],
    "models.gm_stable": ["StableIntegral"],
    "models.logit_normal": ["LogitNormalMoment"],
    "models.measure": ["weight_probes"],
    "models.ngg": ["NGGWeight"],
    "models.own": ["_Exact", "_Told", "peppf_probes"],
    "models.splits": ["moment_probes"],
    "models.ssp": ["eppf_probes"],
    "models.vec_fdp": ["PoissonSeries"],
    "papers.table4.layout": ["Cell", "Row", "Table"],
    "printing.latex_fractions": ["Abbreviation"],
    "printing.page.fitting": ["MathCell"],
    "proofs.forms": ["At"],
    "proofs.steps": ["Equation"],
    "proofs.workings": ["Identity", "Shown"],
    "proofs.written": ["Argument", "Equalities", "Fact"],
    "quantities.augmentation": ["LatentClass"],
    "quantities.law": ["_finished_law"],
    "quantities.species": ["_Source", "joint_outcomes", "shared_outcomes", "species_outcomes"],
    "statements.joint.conditional": ["Draw", "JointLaw"],
    "statements.joint.weights": ["Dirichlet", "GivenMasses", "PitmanYor", "StickWeights"],
    "stored.frozen": ["FrozenDict", "FrozenList"],
    "syntax.declarations": ["Declaration"],
    "syntax.tex.tokens": ["SourceText", "Span"],
    "terms.discrete": ["ArraySum", "Entry", "Indicator", "Margin", "Stirling", "StirlingSecond"],
    "terms.written": ["Call", "Given", "Letter", "Listed", "NamedLaw", "Relation", "Run"],
    "testing.audit": ["Discrepancy"],
}

__getattr__, __dir__, _ = lazy_loader.attach("exact_mssp", submod_attrs=HOMES)
