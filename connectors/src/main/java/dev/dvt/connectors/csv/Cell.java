package dev.dvt.connectors.csv;

/**
 * A value of a format that says of what sort each is, but not what type its column has.
 *
 * @param text a number in JSON's grammar, a date or time as in ISO 8601, or else the value as it stands
 */
public record Cell(Sort sort, String text) {
    public enum Sort {
        TEXT,
        NUMBER,
        BOOLEAN,
        DATE,
        TIME,
        JSON
    }
}
