package dev.dvt.connectors.bucket;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import java.nio.file.FileSystems;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the files of one table: a file by its stem or whole name, all files under a folder, or those of a glob. */
final class FileSearch {
    sealed interface Found {}

    /** At least one, sorted by key. */
    record PlainFiles(List<Entry> files, FileFormat format) implements Found {}

    record Parts(PartFolder folder, Manifest manifest) implements Found {}

    record Table(String folder, TableFormat format) implements Found {}

    private static final Pattern GLOB = Pattern.compile("[*?\\[]");

    /** Files that lie beside data and hold none. Any other is refused rather than left out of a table. */
    private static final Pattern BYSTANDER = Pattern.compile(
            "(?i)\\..*|_[^.]*|readme|license|thumbs\\.db|desktop\\.ini|.*_\\$folder\\$|.*\\.(crc|md|txt|log|pdf|html|ya?ml)");

    private static final int NAMES_SHOWN = 10;

    private final Shelf shelf;
    private final Records records;
    private final Address address;
    private final Step step;
    private final String name;

    FileSearch(Shelf shelf, Records records, Address address, Step step) {
        this.shelf = shelf;
        this.records = records;
        this.address = address;
        this.step = step;
        name = address.filing() == null
                ? address.relation().name()
                : Place.of(address, shelf).stem();
    }

    Found find() {
        String key = Keys.normalize(name)
                .orElseThrow(() -> notFound(
                        "its name leads out of " + shelf.bucket().location(),
                        "name a file or folder within the output's path"));
        if (key.isEmpty()) {
            return inFolder("").orElseThrow(() -> missing(key));
        }
        List<Entry> matches = shelf.entries(key, Depth.CHILDREN).stream()
                .filter(entry -> entry.key().equals(key + "/")
                        || (shelf.formatOf(entry.key()).isPresent()
                                && (entry.key().equals(key)
                                        || shelf.stem(entry.key()).equals(key))))
                .toList();
        if (address.filing() != null && address.filing().namesFile()) {
            return namedFile(matches).orElseThrow(() -> missing(key));
        }
        if (matches.isEmpty()) {
            return globbed(key).orElseThrow(() -> missing(key));
        }
        Entry match = matches.size() == 1 ? matches.getFirst() : choose(key, matches);
        return open(match).orElseThrow(() -> missing(key));
    }

    /** What else has the stem of a model's one file is another model's, unless it is an edition of this one. */
    private Optional<Found> namedFile(List<Entry> matches) {
        Place place = Place.of(address, shelf);
        String file = place.stem() + "." + place.format();
        String key = matches.stream().allMatch(entry -> entry.key().equals(file))
                ? file
                : Survey.of(shelf, records, place, step)
                        .newest()
                        .map(Edition::key)
                        .orElse(file);
        return matches.stream()
                .filter(entry -> entry.key().equals(key))
                .findFirst()
                .flatMap(this::open);
    }

    private Optional<Found> open(Entry match) {
        return match.isFolder() ? inFolder(match.key()) : plain(List.of(match));
    }

    /** Of DVT's own editions only the newest counts, and a model that says how it lands means its own. */
    private Entry choose(String stem, List<Entry> matches) {
        Place place = address.filing() == null ? Place.ofStem(address.connection(), stem) : Place.of(address, shelf);
        Survey survey = Survey.of(shelf, records, place, step);
        Optional<String> newest = survey.newest().map(Edition::key);
        Set<String> written = Set.copyOf(survey.folder().writtenFor(place.name()));
        boolean folderIsOwn = !survey.halfDropped().isEmpty()
                || survey.folder().files().keySet().stream()
                        .allMatch(file -> written.contains(file) || !isData(file, stem + "/"));
        List<Entry> left = matches.stream()
                .filter(entry -> newest.equals(Optional.of(entry.key()))
                        || (survey.editions().stream()
                                        .noneMatch(own -> own.key().equals(entry.key()))
                                && !(entry.isFolder() && folderIsOwn)))
                .toList();
        Optional<String> meant = address.filing() == null && address.format() == null
                ? Optional.empty()
                : newest.or(() -> Optional.ofNullable(address.format())
                        .map(format -> stem + "." + format.toLowerCase(Locale.ROOT)));
        return left.size() == 1
                ? left.getFirst()
                : left.stream()
                        .filter(entry -> meant.equals(Optional.of(entry.key())))
                        .findFirst()
                        .orElseThrow(() -> ambiguous("its name fits more than one file", matches));
    }

    private Optional<Found> inFolder(String prefix) {
        List<TableFormat> tables = shelf.tableFormatsAt(prefix);
        if (!tables.isEmpty() && !partsAreNewer(prefix)) {
            return Optional.of(new Table(prefix, tables.getFirst()));
        }
        PartFolder folder = PartFolder.read(shelf, prefix);
        Set<String> own = new HashSet<>(folder.writtenFor(Keys.name(prefix)));
        Set<String> published = folder.published();
        List<Entry> files = folder.files().values().stream()
                .filter(file ->
                        isData(file.key(), prefix) && (published.contains(file.key()) || !own.contains(file.key())))
                .toList();
        // A source also reads what others have added to a model's folder.
        if (folder.table().isPresent()
                && (address.filing() != null
                        || !tables.isEmpty()
                        || files.stream().map(Entry::key).allMatch(published::contains))) {
            return Optional.of(new Parts(folder, folder.table().orElseThrow()));
        }
        return gathered(prefix, folder.files().values(), key -> key.startsWith(prefix) && isData(key, prefix));
    }

    /** @param wanted whether a key belongs to the folder or glob, which starts at the prefix */
    private Optional<Found> gathered(String prefix, Collection<Entry> listed, Predicate<String> wanted) {
        List<Entry> files = new PublishedFiles(shelf, records, address.connection(), step).among(listed, wanted);
        new EnclosingTables(shelf).refuse(name + " on " + address.connection(), prefix, listed, files);
        return plain(files);
    }

    private boolean partsAreNewer(String prefix) {
        return !prefix.isEmpty()
                && shelf.bucket().find(prefix + Manifest.KEY).isPresent()
                && Survey.of(
                                shelf,
                                records,
                                Place.ofStem(address.connection(), prefix.substring(0, prefix.length() - 1)),
                                step)
                        .newest()
                        .filter(Edition.Parts.class::isInstance)
                        .isPresent();
    }

    private static boolean isData(String key, String start) {
        List<String> parts = List.of(key.substring(start.length()).split("/", -1));
        return !parts.getLast().isEmpty()
                && !BYSTANDER.matcher(parts.getLast()).matches()
                && parts.stream().limit(parts.size() - 1L).noneMatch(FileSearch::isHiddenFolder);
    }

    private static boolean isHiddenFolder(String name) {
        return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
    }

    private Optional<Found> globbed(String pattern) {
        Matcher wildcard = GLOB.matcher(pattern);
        if (!wildcard.find()) {
            return Optional.empty();
        }
        String start = Keys.folder(pattern.substring(0, wildcard.start()));
        String rest = pattern.substring(start.length());
        try {
            // As in DuckDB, braces are plain characters, and **/ also stands for no folder at all.
            PathMatcher matcher = FileSystems.getDefault()
                    .getPathMatcher(
                            "glob:" + rest.replaceAll("[{}\\\\]", "\\\\$0").replace("**/", "{,**/}"));
            List<Entry> listed =
                    shelf.entries(start, rest.contains("**") || rest.contains("/") ? Depth.ALL : Depth.CHILDREN);
            return gathered(
                    start,
                    listed,
                    file -> file.startsWith(start)
                            && isData(file, start)
                            && Stream.of(file, withLowerCaseExtension(file))
                                    .anyMatch(key -> matcher.matches(Path.of(key.substring(start.length())))));
        } catch (InvalidPathException | PatternSyntaxException malformed) {
            throw notFound("its name is neither a path nor a glob", "correct the table's identifier");
        }
    }

    private String withLowerCaseExtension(String key) {
        return shelf.formatOf(key)
                .map(format -> shelf.stem(key) + "." + format.name())
                .orElse(key);
    }

    private Optional<Found> plain(List<Entry> files) {
        Map<FileFormat, Entry> examples = new LinkedHashMap<>();
        for (Entry file : files) {
            examples.putIfAbsent(
                    shelf.formatOf(file.key())
                            .orElseThrow(() ->
                                    shelf.unsupported(address, shelf.local().url(file.key()))),
                    file);
        }
        if (examples.size() > 1) {
            throw ambiguous("its files are of more than one format", examples.values());
        }
        return examples.keySet().stream().findFirst().map(format -> new PlainFiles(files, format));
    }

    /** The data files and folders at the top, sorted. A file goes by its stem where nothing else has that name. */
    static List<String> tableNames(Shelf shelf, Step step) {
        List<Entry> entries = shelf.entries("", Depth.CHILDREN).stream()
                .filter(entry -> !entry.key().startsWith(".") && !entry.key().startsWith(Naming.RESERVED_PREFIX))
                .toList();
        List<Boolean> holdData = Transfers.map(entries, step, entry -> holdsData(shelf, entry));
        Map<String, List<String>> byStem = IntStream.range(0, entries.size())
                .filter(holdData::get)
                .mapToObj(entries::get)
                .collect(groupingBy(
                        entry -> Keys.name(shelf.stem(entry.key())),
                        Collectors.mapping(entry -> Keys.name(entry.key()), Collectors.toList())));
        return byStem.entrySet().stream()
                .flatMap(stem -> stem.getValue().size() == 1 ? Stream.of(stem.getKey()) : stem.getValue().stream())
                .sorted()
                .toList();
    }

    private static boolean holdsData(Shelf shelf, Entry entry) {
        if (!entry.isFolder()) {
            return shelf.formatOf(entry.key()).isPresent();
        }
        Bucket.Page page = shelf.bucket().list(entry.key(), Depth.ALL, null);
        while (page.entries().stream()
                .allMatch(file -> shelf.formatOf(file.key()).isEmpty())) {
            if (page.next() == null) {
                return false;
            }
            page = shelf.bucket().list(entry.key(), Depth.ALL, page.next());
        }
        return true;
    }

    private DvtException missing(String key) {
        List<Entry> present = shelf.entries(Keys.folder(key), Depth.CHILDREN).stream()
                .filter(entry -> !Keys.name(entry.key()).startsWith("."))
                .toList();
        for (Entry entry : present) {
            if (!entry.isFolder()
                    && (entry.key() + ".").startsWith(key + ".")
                    && shelf.formatOf(entry.key()).isEmpty()
                    && !BYSTANDER.matcher(Keys.name(entry.key())).matches()) {
                return shelf.unsupported(address, shelf.local().url(entry.key()));
            }
        }
        String sought = GLOB.matcher(name).find()
                ? "no file matches " + name
                : "there is no " + name + ".parquet, " + name + ".csv, such a file of another format or folder " + name
                        + " with such files";
        return notFound(
                sought + " in " + shelf.bucket().location(),
                "correct the table's name or identifier" + (present.isEmpty() ? "" : "; there are " + list(present)));
    }

    private DvtException notFound(String reason, String hint) {
        return new DvtException(
                ErrorCode.TABLE_NOT_FOUND, "Cannot find " + name + " on " + address.connection() + ", " + reason, hint);
    }

    private DvtException ambiguous(String reason, Collection<Entry> files) {
        return new DvtException(
                ErrorCode.AMBIGUOUS_SOURCE,
                "Cannot read " + name + " on " + address.connection() + ", " + reason + ": " + list(files),
                "rename one of them, set a source's identifier to a whole file name or a glob, or set a model's format");
    }

    private static String list(Collection<Entry> files) {
        return files.stream()
                .limit(NAMES_SHOWN)
                .map(Entry::key)
                .collect(joining(", ", "", files.size() > NAMES_SHOWN ? " and more" : ""));
    }
}
