package dev.dvt.connectors.folder;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Finds the files of one table: a file by its stem or whole name, all files under a folder, or those of a glob. */
final class FileSearch {
    private static final Pattern GLOB = Pattern.compile("[*?\\[]");

    /** Files that lie beside data and hold none. Any other is refused rather than left out of a table. */
    private static final Pattern BYSTANDER =
            Pattern.compile("(?i)_[^.]*|readme|license|thumbs\\.db|desktop\\.ini|.*\\.(crc|md|txt|log|pdf|html|ya?ml)");

    private static final int NAMES_SHOWN = 10;

    private final Folder folder;
    private final Address address;
    private final String name;

    FileSearch(Folder folder, Address address) {
        this.folder = folder;
        this.address = address;
        name = address.relation().name();
    }

    /**
     * At least one file, sorted by path.
     *
     * @param newestLanded the file that counts where all of a stem's files are DVT's own
     */
    List<Path> find(Supplier<Optional<Path>> newestLanded) {
        try {
            Path named = folder.root().resolve(name).normalize();
            if (!named.startsWith(folder.root())) {
                throw notFound(
                        "its name leads out of " + folder.root(), "name a file or folder within the output's path");
            }
            List<Path> matches = named(named);
            if (matches.size() > 1) {
                Optional<Path> landed = matches.stream().allMatch(Files::isRegularFile) && Naming.isPlain(name)
                        ? newestLanded.get()
                        : Optional.empty();
                return List.of(landed.orElseThrow(() -> ambiguous("its name fits more than one file", matches)));
            }
            List<Path> files =
                    matches.isEmpty() ? globbed(named) : walk(matches.getFirst(), Integer.MAX_VALUE, _ -> true);
            if (files.isEmpty()) {
                throw missing(named);
            }
            return files;
        } catch (InvalidPathException | PatternSyntaxException malformed) {
            throw notFound("its name is neither a path nor a glob", "correct the table's identifier");
        } catch (IOException failure) {
            throw DvtException.storage("list", folder.root(), failure);
        }
    }

    /** The folder's data files and subfolders, sorted. A file goes by its stem where nothing else has that name. */
    static List<String> tableNames(Folder folder) throws IOException {
        Map<String, List<String>> byStem = new HashMap<>();
        for (Path entry : Files.exists(folder.root()) ? entries(folder.root()) : List.<Path>of()) {
            String own = entry.getFileName().toString();
            boolean isFolder = Files.isDirectory(entry);
            if (!own.startsWith(".")
                    && (isFolder
                            ? holdsData(folder, entry)
                            : folder.findFormat(Folder.extension(entry)).isPresent())) {
                byStem.computeIfAbsent(isFolder ? own : own.substring(0, own.lastIndexOf('.')), _ -> new ArrayList<>())
                        .add(own);
            }
        }
        return byStem.entrySet().stream()
                .flatMap(stem -> stem.getValue().size() == 1 ? Stream.of(stem.getKey()) : stem.getValue().stream())
                .sorted()
                .toList();
    }

    private static boolean holdsData(Folder folder, Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.anyMatch(
                    file -> folder.findFormat(Folder.extension(file)).isPresent());
        } catch (UncheckedIOException failure) {
            throw failure.getCause();
        }
    }

    FileFormat formatOf(List<Path> files) {
        Map<FileFormat, Path> examples = new LinkedHashMap<>();
        for (Path file : files) {
            examples.putIfAbsent(
                    folder.findFormat(Folder.extension(file)).orElseThrow(() -> folder.unsupported(address, file)),
                    file);
        }
        if (examples.size() > 1) {
            throw ambiguous("its files are of more than one format", examples.values());
        }
        return examples.keySet().iterator().next();
    }

    private List<Path> named(Path named) throws IOException {
        if (named.equals(folder.root())) {
            return Files.isDirectory(named) ? List.of(named) : List.of();
        }
        String stem = named.getFileName().toString();
        String wanted = address.format() == null ? null : folder.format(address).name();
        List<Path> matches = new ArrayList<>();
        for (Path entry : siblings(named)) {
            String own = entry.getFileName().toString();
            String extension = Folder.extension(entry);
            boolean hasStem = own.startsWith(stem + ".") && own.length() == stem.length() + 1 + extension.length();
            boolean readable = folder.findFormat(extension).isPresent();
            if (hasStem && extension.equals(wanted)) {
                return List.of(entry);
            }
            if (own.equals(stem) ? readable || Files.isDirectory(entry) : hasStem && readable) {
                matches.add(entry);
            }
        }
        return List.copyOf(matches);
    }

    private List<Path> globbed(Path pattern) throws IOException {
        Path base = folder.root();
        for (Path part : folder.root().relativize(pattern)) {
            if (GLOB.matcher(part.toString()).find()) {
                break;
            }
            base = base.resolve(part);
        }
        if (base.equals(pattern) || !Files.isDirectory(base)) {
            return List.of();
        }
        Path start = base;
        Path rest = start.relativize(pattern);
        // As in DuckDB, braces are plain characters, and **/ also stands for no folder at all.
        String glob = rest.toString()
                .replace(File.separatorChar, '/')
                .replaceAll("[{}\\\\]", "\\\\$0")
                .replace("**/", "{,**/}");
        PathMatcher matcher = start.getFileSystem().getPathMatcher("glob:" + glob);
        Predicate<Path> matches = file -> matcher.matches(start.relativize(file))
                || matcher.matches(start.relativize(withLowerCaseExtension(file)));
        return walk(start, glob.contains("**") ? Integer.MAX_VALUE : rest.getNameCount(), matches);
    }

    private static Path withLowerCaseExtension(Path file) {
        String own = file.getFileName().toString();
        return file.resolveSibling(own.substring(0, own.lastIndexOf('.') + 1) + Folder.extension(file));
    }

    private List<Path> walk(Path start, int depth, Predicate<Path> wanted) throws IOException {
        if (!Files.isDirectory(start)) {
            return List.of(start);
        }
        List<Path> files = new ArrayList<>();
        for (Path entry : entries(start)) {
            String own = entry.getFileName().toString();
            if (!Files.isDirectory(entry)) {
                if (!own.startsWith(".") && !BYSTANDER.matcher(own).matches() && wanted.test(entry)) {
                    files.add(entry);
                }
            } else if (depth > 1 && !own.startsWith(".") && (!own.startsWith("_") || own.contains("="))) {
                files.addAll(walk(entry, depth - 1, wanted));
            }
        }
        if (!files.isEmpty() && Files.isDirectory(start.resolve("_delta_log"))) {
            throw folder.unsupported(address, "the Delta table " + start);
        }
        return List.copyOf(files);
    }

    private static List<Path> siblings(Path file) throws IOException {
        Path parent = file.getParent();
        return parent != null && Files.isDirectory(parent) ? entries(parent) : List.of();
    }

    private static List<Path> entries(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }

    private DvtException missing(Path named) throws IOException {
        String stem = named.getFileName().toString();
        List<Path> present = new ArrayList<>();
        for (Path entry : siblings(named.equals(folder.root()) ? named.resolve(stem) : named)) {
            String own = entry.getFileName().toString();
            if (Files.isRegularFile(entry)
                    && (own + ".").startsWith(stem + ".")
                    && !BYSTANDER.matcher(own).matches()) {
                return folder.unsupported(address, entry);
            }
            if (!own.startsWith(".")) {
                present.add(entry);
            }
        }
        String sought = GLOB.matcher(name).find()
                ? "no file matches " + name
                : folder.formats().stream()
                        .map(format -> name + "." + format.name())
                        .collect(joining(", ", "there is no ", " or folder " + name + " with such files"));
        return notFound(
                sought + " in " + folder.root(),
                "correct the table's name or identifier" + (present.isEmpty() ? "" : "; there are " + list(present)));
    }

    private DvtException notFound(String reason, String hint) {
        return new DvtException(
                ErrorCode.TABLE_NOT_FOUND, "Cannot find " + name + " on " + address.connection() + ", " + reason, hint);
    }

    private DvtException ambiguous(String reason, Collection<Path> files) {
        return new DvtException(
                ErrorCode.AMBIGUOUS_SOURCE,
                "Cannot read " + name + " on " + address.connection() + ", " + reason + ": " + list(files),
                "rename one of them, set a source's identifier to a whole file name or a glob, or set a model's format");
    }

    private String list(Collection<Path> files) {
        return files.stream()
                .limit(NAMES_SHOWN)
                .map(file -> folder.root().relativize(file).toString())
                .collect(joining(", ", "", files.size() > NAMES_SHOWN ? " and more" : ""));
    }
}
