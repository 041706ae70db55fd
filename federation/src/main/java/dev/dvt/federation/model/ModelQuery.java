package dev.dvt.federation.model;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.regex.Pattern;

/**
 * A model's SQL bound to one catalog of views, which stands in for its inputs. The planner's views are stubs; those of
 * compute are the extracts.
 */
public record ModelQuery(Model model, String catalog) {
    private static final Pattern CLOSING_SEMICOLON = Pattern.compile(";(?:[\\s;]|--[^\\n']*+|/\\*[^*]*+\\*/)*+$");
    private static final Pattern READS_CLOCK = Pattern.compile(
            "(?i)\\b(now|today|ago|current_\\w+|local(time|timestamp)|\\w+_timestamp|get_current_time)\\b");

    /** With a catalog that no other query has. */
    public static ModelQuery fresh(Model model) {
        return new ModelQuery(model, "dvt_" + Naming.hash(UUID.randomUUID().toString()));
    }

    /** A statement in brackets, without its closing semicolon. */
    public static String enclose(String sql) {
        return "(" + CLOSING_SEMICOLON.matcher(sql).replaceFirst("") + "\n)";
    }

    /** Statements that create the catalog, with one view for each input, by position. */
    public String createSql(IntFunction<String> viewQuery) {
        StringJoiner statements = new StringJoiner(";\n");
        statements.add("ATTACH ':memory:' AS " + catalog);
        for (int index = 0; index < model.inputs().size(); index++) {
            statements.add(viewSql(model.inputs().get(index), viewQuery.apply(index)));
        }
        return statements.toString();
    }

    public String viewSql(Model.Input input, String query) {
        return "CREATE SCHEMA IF NOT EXISTS " + Naming.DUCKDB.qualify(catalog, input.schema())
                + ";\nCREATE OR REPLACE VIEW " + Naming.DUCKDB.qualify(catalog, input.schema(), input.table()) + " AS "
                + query;
    }

    public String dropSql() {
        return "DETACH DATABASE IF EXISTS " + catalog;
    }

    /** Works after the step is cancelled. */
    public void drop(Duck duck) {
        try (DuckSession session = duck.session(new Step())) {
            session.execute("drop the views of the inputs", dropSql());
        }
    }

    /** The SQL as one subquery. Its lines keep their numbers, and DuckDB numbers any repeated column names. */
    public String subquery() {
        return enclose(model.sql().replace(Naming.DUCKDB.quote(Model.INPUT_CATALOG) + ".", catalog + "."));
    }

    public String select() {
        return "SELECT * FROM " + subquery();
    }

    /**
     * Makes the session's clock stand at the run's start. DuckDB folds {@code now()} when it plans, so a filter that was
     * sent to a source would otherwise differ from the one that is applied afterwards.
     */
    public void pinClock(DuckSession session, Instant clock) {
        if (!READS_CLOCK.matcher(model.sql()).find()) {
            return;
        }
        String instant = "make_timestamptz(" + ChronoUnit.MICROS.between(Instant.EPOCH, clock) + ")";
        Map<String, String> types = Map.of(
                "now", "TIMESTAMPTZ",
                "get_current_timestamp", "TIMESTAMPTZ",
                "transaction_timestamp", "TIMESTAMPTZ",
                "current_localtimestamp", "TIMESTAMP",
                "current_date", "DATE",
                "today", "DATE",
                "get_current_time", "TIMETZ",
                "current_localtime", "TIMESTAMP::TIME");
        session.execute(
                "pin the clock",
                types.entrySet().stream()
                        .map(macro -> "CREATE TEMP MACRO " + Naming.DUCKDB.quote(macro.getKey()) + "() AS " + instant
                                + "::" + macro.getValue())
                        .collect(joining(";")));
    }

    /** Takes this catalog's name, which means nothing to a user, out of a failure's message. */
    public DvtException inUsersTerms(DvtException failure) {
        String message = failure.getMessage().replace(catalog + ".", "");
        // DuckDB's caret points into the statement that DVT wrapped around the SQL.
        return new DvtException(failure.code(), message.replaceFirst("\\n *\\^+\\s*$", ""), failure.hint(), failure);
    }
}
