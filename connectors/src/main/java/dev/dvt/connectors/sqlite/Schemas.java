package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.sql.Script;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.names.Naming;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Lets a user's SQL name the output's schemas as under dbt-sqlite, which attaches each file. A session's own file is
 * {@code main} whichever schema it holds, and cannot be attached again, so its schema's name is rewritten.
 */
final class Schemas {
    private static final String MAIN = "main";

    private final SchemaFiles files;
    private final Session session;
    private final Map<Path, String> aliases = new HashMap<>();

    Schemas(SchemaFiles files, Path own, Session session) {
        this.files = files;
        this.session = session;
        aliases.put(own, MAIN);
    }

    /** Attaches the listed files and those that the statement names, and returns it as this session must spell it. */
    String resolve(Script.Command command) throws SQLException {
        alias(MAIN);
        for (String listed : files.listed().keySet()) {
            alias(listed);
        }
        StringBuilder sql = new StringBuilder(command.sql());
        for (int index = command.tokens().size() - 2; index >= 0; index--) {
            Script.Token token = command.tokens().get(index);
            String name = token.text().replaceAll("^[\"`\\[]|[\"`\\]]$", "");
            boolean qualifies = command.word(index + 1).equals(".")
                    && (index == 0 || !command.word(index - 1).equals("."));
            if (qualifies && name.matches("[\\p{L}_][\\p{L}\\p{M}\\p{N}_ -]*")) {
                alias(name).ifPresent(alias -> sql.replace(token.start(), token.end(), Session.NAMING.quote(alias)));
            }
        }
        return sql.toString();
    }

    private Optional<String> alias(String schema) throws SQLException {
        Path file = files.file(schema);
        if (!aliases.containsKey(file) && Files.isRegularFile(file) && !schema.equalsIgnoreCase("temp")) {
            String alias = schema.equalsIgnoreCase(MAIN) ? Naming.RESERVED_PREFIX + MAIN : schema;
            Jdbc.update(
                    session.connection(),
                    session.step(),
                    "ATTACH ? AS ?",
                    file.toUri().toString(),
                    alias);
            aliases.put(file, alias);
        }
        return Optional.ofNullable(aliases.get(file));
    }
}
