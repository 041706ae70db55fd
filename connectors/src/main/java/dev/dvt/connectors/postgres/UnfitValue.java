package dev.dvt.connectors.postgres;

/** A value that a codec cannot carry exactly. Whoever knows the column turns it into a coded error. */
final class UnfitValue extends RuntimeException {
    private static final long serialVersionUID = 1;

    UnfitValue(String reason) {
        super(reason);
    }
}
