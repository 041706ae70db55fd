package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.DeltaSql;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landing;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements of a delta. Each fixes its join order and index, because the statistics of a table that has just been
 * filled are wrong: staged rows are looked up in the standing table if it has an index on the key, and otherwise one
 * pass over the standing table looks its rows up among the {@link StagedKeys}.
 */
final class TableDelta extends DeltaSql {
    private record IndexPart(String index, boolean unique, int position, String column, boolean whole) {}

    private final List<Catalog.Field> fields;
    private final @Nullable String index;

    TableDelta(Publisher publisher, List<Catalog.Field> fields) throws SQLException {
        super(
                TableName.NAMING,
                publisher.load(),
                publisher.target().sql(),
                publisher.staging().sql());
        this.fields = fields;
        index = delta.key().isEmpty() ? null : keyIndex(publisher.session());
    }

    /** Where a key repeats on both sides, a lookup for each staged row would visit every pair. */
    private @Nullable String keyIndex(Session session) throws SQLException {
        boolean merges = delta.strategy() == Delta.Strategy.MERGE;
        boolean nullable = delta.key().stream().anyMatch(name -> field(name).nullable());
        if (!keys().stream().allMatch(key -> StagedKeys.comparesExactly(key) || isString(key))) {
            return null;
        }
        Map<String, List<IndexPart>> indexes = session.query("SHOW INDEX FROM " + table, TableDelta::indexPart).stream()
                .collect(Collectors.groupingBy(IndexPart::index, LinkedHashMap::new, Collectors.toList()));
        for (List<IndexPart> parts : indexes.values()) {
            long leading = parts.stream()
                    .filter(part -> part.position() <= delta.key().size()
                            && part.whole()
                            && delta.key().contains(part.column()))
                    .count();
            boolean findsOne = parts.getFirst().unique() && parts.size() == leading && !nullable;
            if (findsOne || (merges && leading == delta.key().size())) {
                return parts.getFirst().index();
            }
        }
        return null;
    }

    private static IndexPart indexPart(ResultSet row) throws SQLException {
        boolean usable = row.getString("Index_type").equals("BTREE");
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
            String attribute = row.getMetaData().getColumnLabel(column) + "=" + row.getString(column);
            usable &= !attribute.equals("Visible=NO") && !attribute.equals("Ignored=YES");
        }
        return new IndexPart(
                row.getString("Key_name"),
                !row.getBoolean("Non_unique"),
                row.getInt("Seq_in_index"),
                requireNonNullElse(row.getString("Column_name"), ""),
                usable && row.getString("Sub_part") == null);
    }

    private boolean isString(Landing key) {
        return field(key.name()).type().base().matches("(var)?(char|binary)|uuid");
    }

    private Catalog.Field field(String name) {
        return fields.stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A merge that updates nothing must still mark its matches. */
    List<String> allStatements() {
        boolean onlyInserts =
                delta.strategy() == Delta.Strategy.MERGE && delta.updated().isEmpty();
        return onlyInserts
                ? Stream.concat(Stream.of(updateMatched()), statements().stream())
                        .toList()
                : statements();
    }

    /** For the sake of the standing table's index, its own looser equality is stated too. */
    @Override
    protected String same(Landing key, String standing, String staged) {
        String exact = StagedKeys.exact(key, standing) + " <=> " + StagedKeys.exact(key, staged);
        if (index == null || StagedKeys.comparesExactly(key)) {
            return exact;
        }
        Catalog.Field field = field(key.name());
        return exact + " AND " + standing + " <=> " + (field.collation() == null ? staged : field.collated(staged));
    }

    @Override
    protected String updateMatched() {
        return Stream.concat(
                        delta.updated().stream().map(name -> column(OLD, name) + " = " + column(NEW, name)),
                        Stream.of(column(NEW, StagedKeys.MATCHED) + " = 1"))
                .collect(joining(", ", "UPDATE " + join() + " SET ", ""));
    }

    @Override
    protected String unmatched() {
        return column(NEW, StagedKeys.MATCHED) + " IS NULL";
    }

    /** The optimizer leaves a scalar subquery as it is, and stops at its first row. */
    @Override
    protected String deleteMatched() {
        return "DELETE " + OLD + " FROM "
                + (index != null
                        ? join()
                        : table + " AS " + OLD + " WHERE (SELECT 1 FROM " + indexedStaging() + " WHERE " + stagedMatch()
                                + " LIMIT 1) IS NOT NULL");
    }

    private String join() {
        return index != null
                ? staging + " AS " + NEW + " STRAIGHT_JOIN " + table + " AS " + OLD + " FORCE INDEX ("
                        + naming.quote(index) + ") ON " + match()
                : table + " AS " + OLD + " STRAIGHT_JOIN " + indexedStaging() + " ON " + stagedMatch();
    }

    private String indexedStaging() {
        return staging + " AS " + NEW + " FORCE INDEX (" + StagedKeys.INDEX + ")";
    }

    private String stagedMatch() {
        return StagedKeys.of(load)
                        .hash(OLD)
                        .map(hash -> column(NEW, StagedKeys.HASH) + " = " + hash + " AND ")
                        .orElse("")
                + match();
    }
}
