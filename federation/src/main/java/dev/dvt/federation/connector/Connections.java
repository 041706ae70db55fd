package dev.dvt.federation.connector;

import java.util.Optional;

/** The connectors of a profile, by output name. */
public interface Connections {
    Connector connector(String name);

    /** The output's {@code max_connections}, if it sets one. */
    Optional<Integer> readLimit(String name);

    /** Whether both outputs live in one file, so that reading one must end before writing the other starts. */
    boolean shareFile(String first, String second);
}
