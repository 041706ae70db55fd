package dev.dvt.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.cli.DvtProcess;
import dev.dvt.cli.TestingTemporal;
import dev.dvt.federation.store.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The folders in which DVT works, and the commands that are run there. */
final class Site implements AutoCloseable {
    /** Only ever reached when something hangs. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    /** What each process printed, kept for whoever looks into a problem. */
    private static final Path TRANSCRIPTS = Path.of("target", "faults");

    final Path project;
    final Path profiles;
    final Path store;
    final Path scratch;
    final SmallDisk disk;
    final TestingTemporal temporal;
    final Leaks leaks;
    private final Path temporary;
    private final Set<DvtProcess> running = ConcurrentHashMap.newKeySet();
    private final AtomicInteger transcripts = new AtomicInteger();

    Site(Path root, Report report) throws IOException, InterruptedException {
        Path temporalData = Files.createDirectories(root.resolve("temporal"));
        temporal = new TestingTemporal(temporalData);
        project = Files.createDirectories(root.resolve("project"));
        profiles = Files.createDirectories(root.resolve("profiles"));
        temporary = Files.createDirectories(root.resolve("tmp"));
        disk = new SmallDisk(root.resolve("disk"));
        store = disk.folder().resolve("store");
        scratch = disk.folder().resolve("scratch");
        leaks = new Leaks(report, List.of(project, store, scratch, temporalData.resolve("temporal.log")));
        LocalFiles.deleteTree(TRANSCRIPTS);
        Files.createDirectories(TRANSCRIPTS);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    DvtProcess dvt(String temporalAddress, String... arguments) throws IOException {
        Map<String, String> environment = Map.of(
                "TEMPORAL_ADDRESS", temporalAddress,
                "TEMPORAL_CONFIG_FILE", profiles.resolve("none.toml").toString(),
                "DBT_PROFILES_DIR", profiles.toString(),
                "DVT_STORE", store.toString(),
                // A killed JVM leaves behind the native libraries that it has unpacked.
                "JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 \"-Djava.io.tmpdir=" + temporary + "\"");
        DvtProcess process = new DvtProcess(project, environment, arguments);
        running.add(process);
        return process;
    }

    /** Waits for the process, then keeps and searches what it printed and wrote. */
    DvtProcess.Result await(String name, DvtProcess process) throws IOException, InterruptedException {
        DvtProcess.Result result = process.await();
        running.remove(process);
        Path transcript = TRANSCRIPTS.resolve("%03d-%s.txt".formatted(transcripts.incrementAndGet(), name));
        Files.writeString(transcript, result.output());
        leaks.search(transcript.toString(), result.output());
        leaks.searchFiles();
        return result;
    }

    /** A step's unfinished attempts, the data of runs, and the scratch files of commands, runs and dead workers. */
    List<Path> strayFiles(int workers) {
        List<Path> stray = new ArrayList<>(below(project.resolve(".dvt/scratch")));
        stray.addAll(matching(store, "(.*/)?\\.[^/]*|runs/[^/]+/[^/]+/data"));
        stray.addAll(matching(scratch, "[^/]+/(runs|spill)/[^/]+"));
        List<Path> ofWorkers = matching(scratch, "[^/.]+");
        if (ofWorkers.size() != workers) {
            stray.addAll(ofWorkers);
        }
        return stray;
    }

    private static List<Path> matching(Path folder, String pattern) {
        return below(folder).stream()
                .filter(path -> folder.relativize(path).toString().matches(pattern))
                .toList();
    }

    /** Every file, and every folder but the top one, passing over those that vanish meanwhile. */
    static List<Path> below(Path top) {
        List<Path> paths = new ArrayList<>();
        try {
            Files.walkFileTree(top, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                    paths.add(file);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException vanished) {
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult postVisitDirectory(Path folder, IOException vanished) {
                    if (!folder.equals(top)) {
                        paths.add(folder);
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return paths;
    }

    static void until(String what, Duration pause, Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (!condition.call()) {
            assertThat(Instant.now()).as(what).isBefore(deadline);
            Thread.sleep(pause);
        }
    }

    @Override
    public void close() {
        running.forEach(DvtProcess::kill);
        temporal.close();
        disk.close();
    }
}
