package dev.dvt.project;

import dev.dvt.federation.store.Json;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What dbt has said of one version of the project, kept in a slot. Each file names the version that it is of. */
final class Cache {
    /**
     * @param selections the unique ids that each recent selection gave, the oldest first
     * @param sql of pure nodes only, by {@link DuckDialect#key}
     * @param blanked as in {@link MirrorFiles#forDuckDb}
     */
    private record Plans(
            String fingerprint,
            LinkedHashMap<String, List<String>> selections,
            Map<String, String> sql,
            Set<String> impure,
            Set<String> blanked) {
        Plans(String fingerprint, Set<String> impure, Set<String> blanked) {
            this(fingerprint, new LinkedHashMap<>(), new HashMap<>(), impure, blanked);
        }
    }

    private static final int MAX_SELECTIONS = 64;

    private final Path digestFile;
    private final Path plansFile;
    private final Path manifestFile;
    private Plans plans;

    Cache(Slot slot) {
        digestFile = slot.directory().resolve("digest.json");
        plansFile = slot.directory().resolve("plans.json");
        manifestFile = slot.directory().resolve("manifest-without-metadata.json");
        plans = read(plansFile, Plans.class).orElseGet(() -> new Plans("", new HashSet<>(), new HashSet<>()));
    }

    /** The last one stored, of whichever version. */
    Optional<Digest> digest() {
        return read(digestFile, Digest.class).filter(_ -> Files.isRegularFile(manifestFile));
    }

    /** The manifest that belongs to the digest. */
    byte[] manifest() {
        return Disk.read(manifestFile);
    }

    void store(Digest digest, String manifest) {
        Disk.deleteTree(digestFile);
        Disk.write(manifestFile, manifest);
        Disk.write(digestFile, Json.write(digest));
    }

    /** Forgets the selections and SQL of any other version. What was impure or blanked remains as a guess. */
    synchronized void use(String fingerprint) {
        if (!plans.fingerprint().equals(fingerprint)) {
            plans = new Plans(fingerprint, plans.impure(), plans.blanked());
            plans.blanked().remove(MirrorFiles.ALL_TESTS);
        }
    }

    synchronized Optional<List<String>> selection(String key) {
        return Optional.ofNullable(plans.selections().get(key));
    }

    synchronized void storeSelection(String key, List<String> ids) {
        plans.selections().putLast(key, ids);
        if (plans.selections().size() > MAX_SELECTIONS) {
            plans.selections().pollFirstEntry();
        }
        save();
    }

    synchronized Optional<String> sql(String id) {
        return Optional.ofNullable(plans.sql().get(id));
    }

    synchronized Set<String> impure() {
        return Set.copyOf(plans.impure());
    }

    synchronized Set<String> blanked() {
        return Set.copyOf(plans.blanked());
    }

    synchronized void blank(Set<String> files) {
        plans.blanked().clear();
        plans.blanked().addAll(files);
    }

    synchronized void store(DuckDialect.Round round) {
        if (round.parsed()) {
            plans.impure().clear();
            plans.impure().addAll(round.impure());
            plans.sql().putAll(round.sql());
            plans.sql().keySet().removeIf(key -> round.impure().contains(DuckDialect.idOf(key)));
            save();
        }
    }

    private void save() {
        Disk.write(plansFile, Json.write(plans));
    }

    /** A file that a crash of the machine cut short counts as absent. */
    private static <T> Optional<T> read(Path file, Class<T> type) {
        try {
            return Optional.of(file).filter(Files::isRegularFile).map(_ -> Json.read(Disk.readText(file), type));
        } catch (UncheckedIOException damaged) {
            return Optional.empty();
        }
    }
}
