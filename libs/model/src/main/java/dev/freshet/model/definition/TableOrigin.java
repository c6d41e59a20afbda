package dev.freshet.model.definition;

/** Where a table's rows come from. */
public sealed interface TableOrigin permits Feed, Derivation {}
