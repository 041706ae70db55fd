package dev.dvt.project;

import dev.dvt.federation.connector.Output;
import java.nio.file.Path;
import java.util.List;

/** The project's entry in profiles.yml. Thread-safe. */
public final class Profile {
    private Profile() {}

    public Path file() { throw new UnsupportedOperationException(); }

    public String name() { throw new UnsupportedOperationException(); }

    /** The output that --target, or else the profile, names. */
    public Output defaultOutput() { throw new UnsupportedOperationException(); }

    public List<String> outputNames() { throw new UnsupportedOperationException(); }

    /** Renders the output's Jinja when first asked, so that an unused output never blocks a run. */
    public Output output(String name) { throw new UnsupportedOperationException(); }
}
