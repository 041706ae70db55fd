package dev.dvt.connectors.mysql;

import org.mariadb.jdbc.client.ServerVersion;

/** What differs between the servers of the family. */
record Dialect(ServerVersion version) {
    boolean isMariaDb() {
        return version.isMariaDBServer();
    }

    /** The utf8mb4 collation under which the fewest different strings are equal. */
    String exactCollation() {
        if (isMariaDb()) {
            return "utf8mb4_nopad_bin";
        }
        return version.versionGreaterOrEqual(8, 0, 17) ? "utf8mb4_0900_bin" : "utf8mb4_bin";
    }

    /** Whether GRANT makes an account with no password out of an unknown name, unless told not to. */
    boolean grantCreatesUsers() {
        return isMariaDb() || !version.versionGreaterOrEqual(8, 0, 0);
    }

    int maxDecimalScale() {
        return isMariaDb() ? 38 : 30;
    }

    /** Whether a type that some server of the family declared exists on this one. */
    boolean has(Declaration type) {
        return switch (type.base()) {
            case "inet6" -> isMariaDb() && version.versionGreaterOrEqual(10, 5, 0);
            case "uuid" -> isMariaDb() && version.versionGreaterOrEqual(10, 7, 0);
            case "inet4" -> isMariaDb() && version.versionGreaterOrEqual(10, 10, 0);
            case "decimal" -> type.scale() <= maxDecimalScale();
            default -> true;
        };
    }

    @Override
    public String toString() {
        return (isMariaDb() ? "MariaDB " : "MySQL ") + version.getMajorVersion() + "." + version.getMinorVersion() + "."
                + version.getPatchVersion();
    }
}
