package dev.dvt.federation.connector;

/** The connectors of a profile, by output name. */
public interface Connections {
    Connector connector(String name);

    /** Whether both outputs live in one file, so that reading one must end before writing the other starts. */
    boolean shareFile(String first, String second);
}
