package dev.dvt.connectors.postgres;

/**
 * A filled and committed staging table.
 *
 * @param name quoted and qualified
 * @param logged false if the table would not survive a crash of the server
 */
record StagingTable(String name, long rows, boolean logged) {}
