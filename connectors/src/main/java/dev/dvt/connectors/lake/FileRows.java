package dev.dvt.connectors.lake;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import dev.dvt.connectors.bucket.ParquetObject;
import dev.dvt.connectors.bucket.Transfers;
import dev.dvt.connectors.files.Copies;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.OriginalNames;
import dev.dvt.connectors.files.Zones;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Makes DuckDB queries over a table's files, whatever the table's columns were when each was written. The queries work
 * until this is closed.
 */
public final class FileRows implements AutoCloseable {
    /** The column with the position of a row's file in the list that was given. */
    public static final String FILE = "file_number";

    /** The column with a row's position in its file. */
    public static final String POSITION = "row_position";

    private final Duck duck;
    private final Step step;
    private final Copies copies = new Copies();

    public FileRows(Duck duck, Step step) {
        this.duck = duck;
        this.step = step;
    }

    /** The name of the column with the values of the wanted field at this position. */
    public static String value(int position) {
        return "v" + position;
    }

    /** An expression that gives, for each row, the one of the values that belongs to its file. */
    public static String perFile(Stream<String> values) {
        return values.collect(joining(", ", "[", "][" + FILE + " + 1]"));
    }

    static String pathList(List<Path> files) {
        return files.stream().map(Duck::pathLiteral).collect(joining(", ", "[", "]"));
    }

    /**
     * The rows that no deletion vector names, with the columns {@link #FILE}, {@link #POSITION} and a {@link #value} for
     * each field. Of a remote file only the needed columns are fetched.
     *
     * @param byId whether a file's field ids count, where it has any
     * @param filter row groups that it rules out may be left out, which shifts the positions of the rows after them
     */
    public String live(List<? extends TableFile> files, List<Field> fields, boolean byId, Filter filter) {
        List<ParquetObject> objects = Transfers.map(
                files,
                step,
                file -> new ParquetObject(file.object().local(), file.object().entry(), step));
        List<Path> outlines = Transfers.map(objects, step, ParquetObject::outline);
        List<List<FileColumn>> schemas;
        try {
            schemas = schemas(outlines);
        } catch (DvtException failure) {
            Map<Path, String> names = new HashMap<>();
            IntStream.range(0, files.size())
                    .forEach(number -> names.put(
                            outlines.get(number), files.get(number).object().url()));
            throw new OriginalNames(names).renamed(failure);
        }
        Map<List<FileColumn>, Needs> needs = schemas.stream()
                .distinct()
                .collect(toMap(columns -> columns, columns -> Needs.of(columns, fields, byId, filter)));
        Zones everything = new Zones(Filter.EVERY_ROW, List.of());
        List<Path> paths =
                Transfers.map(IntStream.range(0, files.size()).boxed().toList(), step, number -> {
                    Needs needed = requireNonNull(needs.get(schemas.get(number)));
                    return objects.get(number)
                            .excerpt(
                                    needed.columns(),
                                    files.get(number).deletionVector().isEmpty() ? needed.zones() : everything);
                });
        String rows = union(paths, schemas, files, fields, byId);
        if (files.stream().allMatch(file -> file.deletionVector().isEmpty())) {
            return rows;
        }
        return "FROM (" + rows + ") ANTI JOIN read_csv(" + Duck.pathLiteral(deletedPositions(files))
                + ", auto_detect = false, header = false, hive_partitioning = false, columns = {" + FILE
                + ": 'BIGINT', "
                + POSITION + ": 'BIGINT'}) USING (" + FILE + ", " + POSITION + ")";
    }

    /** What to fetch of the files of one schema. */
    private record Needs(Set<String> columns, Zones zones) {
        /** A renamed column's statistics are not used, since its name in the file may now be another's. */
        static Needs of(List<FileColumn> columns, List<Field> fields, boolean byId, Filter filter) {
            Set<String> names = new HashSet<>();
            List<Column> unrenamed = new ArrayList<>();
            for (Field field : fields) {
                int position = FileColumn.position(field, columns, byId && FileColumn.haveIds(columns));
                if (position >= 0) {
                    names.add(columns.get(position).name());
                    if (columns.get(position).name().equals(field.name())) {
                        unrenamed.add(field.column());
                    }
                }
            }
            return new Needs(names, new Zones(filter, unrenamed));
        }
    }

    /** As {@link #live}, for local files that DVT has just written with these fields. */
    String written(List<NewFile> files, List<Field> fields) {
        List<Path> paths = files.stream().map(NewFile::path).toList();
        return union(
                paths,
                schemas(paths),
                List.of(),
                fields.stream().map(FileRows::byStoredName).toList(),
                false);
    }

    private static Field byStoredName(Field field) {
        Field bare = field.members().isEmpty()
                ? field
                : Field.nested(
                        field.name(),
                        field.type().kind(),
                        field.members().stream().map(FileRows::byStoredName).toList());
        return bare.stored(field.id(), field.storedName(), List.of(field.storedName()));
    }

    private List<List<FileColumn>> schemas(List<Path> paths) {
        if (paths.isEmpty()) {
            return List.of();
        }
        try (DuckSession session = duck.session(step)) {
            return FileColumn.of(paths, session);
        } catch (DvtException failure) {
            throw failure.code() == ErrorCode.QUERY_FAILED
                    ? new DvtException(
                            ErrorCode.MALFORMED_FILE,
                            failure.getMessage().lines().findFirst().orElseThrow(),
                            "restore the file, or rebuild the table",
                            failure)
                    : failure;
        }
    }

    /** @param files one for each path, or none if no file has constants */
    private static String union(
            List<Path> paths,
            List<List<FileColumn>> schemas,
            List<? extends TableFile> files,
            List<Field> fields,
            boolean byId) {
        if (paths.isEmpty()) {
            return select("0::BIGINT", "0::BIGINT", fields, FileRows::absent) + " WHERE false";
        }
        Map<List<FileColumn>, List<Integer>> groups = IntStream.range(0, paths.size())
                .boxed()
                .collect(groupingBy(schemas::get, LinkedHashMap::new, toList()));
        StringJoiner union = new StringJoiner(" UNION ALL ");
        groups.forEach((columns, numbers) -> union.add(group(
                columns,
                numbers,
                numbers.stream().map(paths::get).toList(),
                files.isEmpty() ? List.of() : numbers.stream().map(files::get).toList(),
                fields,
                byId)));
        return union.toString();
    }

    /** Files with one schema. Their columns are renamed by position, so that no name can clash. */
    private static String group(
            List<FileColumn> columns,
            List<Integer> numbers,
            List<Path> paths,
            List<? extends TableFile> files,
            List<Field> fields,
            boolean idsCount) {
        boolean byId = idsCount && FileColumn.haveIds(columns);
        if (!byId
                && !fields.isEmpty()
                && fields.stream().allMatch(field -> field.aliases().isEmpty())) {
            throw new DvtException(
                    ErrorCode.MALFORMED_FILE,
                    "Cannot tell a file's columns, it has no field ids and its table maps no names to them: "
                            + files.getFirst().object().url(),
                    "give the table a name mapping, or rewrite the file");
        }
        List<Map<String, Optional<String>>> constants =
                files.stream().map(TableFile::constants).toList();
        String values =
                select(ofFile(numbers.stream().map(String::valueOf)) + "::BIGINT", "file_row_number", fields, field -> {
                    int position = FileColumn.position(field, columns, byId);
                    boolean constant = constants.stream().anyMatch(known -> known.containsKey(field.name()));
                    if (position >= 0 && (byId || !constant)) {
                        return columns.get(position).as(field, "p" + position, byId, 0);
                    }
                    return constant ? ofFile(constants.stream().map(known -> constant(known, field))) : absent(field);
                });
        return IntStream.range(0, columns.size())
                .mapToObj(position -> "p" + position)
                .collect(joining(
                        ", ",
                        values + " FROM read_parquet(" + pathList(paths) + ", hive_partitioning = false) AS stored(",
                        ")"));
    }

    private static String select(String file, String position, List<Field> fields, Function<Field, String> values) {
        return IntStream.range(0, fields.size())
                .mapToObj(index -> ", " + values.apply(fields.get(index)) + " AS " + value(index))
                .collect(joining("", "SELECT " + file + " AS " + FILE + ", " + position + " AS " + POSITION, ""));
    }

    private static String ofFile(Stream<String> values) {
        return values.collect(joining(", ", "[", "][file_index::BIGINT + 1]"));
    }

    private static String absent(Field field) {
        return DuckColumn.cast(field.absent(), field.type().sql());
    }

    private static String constant(Map<String, Optional<String>> known, Field field) {
        if (!known.containsKey(field.name())) {
            return absent(field);
        }
        String literal = known.get(field.name()).map(Duck::literal).orElse("NULL");
        return DuckColumn.cast(
                field.type().kind() == Kind.BLOB ? "encode(" + literal + ")" : literal,
                field.type().sql());
    }

    private Path deletedPositions(List<? extends TableFile> files) {
        Path list = copies.newFile();
        try (Writer out = Files.newBufferedWriter(list)) {
            for (int number = 0; number < files.size(); number++) {
                step.throwIfCancelled();
                PrimitiveIterator.OfLong positions = files.get(number)
                        .deletionVector()
                        .map(Supplier::get)
                        .orElseGet(LongStream::empty)
                        .iterator();
                while (positions.hasNext()) {
                    out.write(number + "," + positions.nextLong() + "\n");
                }
            }
        } catch (IOException failure) {
            throw DvtException.storage("write", list, failure);
        }
        return list;
    }

    @Override
    public void close() {
        copies.close();
    }
}
