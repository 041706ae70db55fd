package dev.dvt.federation.model;

import java.util.List;

/** An enforced contract: the model's columns in order, and the constraints that its rows must meet. */
public record Contract(List<Field> fields, List<Constraint> constraints) {
    /** @param declaration in the target's dialect */
    public record Field(String name, String declaration) {}

    /** @param expression in DuckDB's dialect; empty unless it is a check */
    public record Constraint(Rule rule, List<String> columns, String expression) {}

    public enum Rule {
        NOT_NULL,
        UNIQUE,
        PRIMARY_KEY,
        CHECK
    }
}
