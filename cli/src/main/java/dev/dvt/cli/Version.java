package dev.dvt.cli;

import java.util.Objects;

final class Version {
    /** From the jar's manifest, which classes that are not yet packaged lack. */
    static final String NUMBER =
            Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");

    private Version() {}
}
