package dev.dvt.project;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * An installed dbt, known from its files alone, since asking it costs seconds.
 *
 * @param libraries the site-packages folders beside it; none for a wrapper script or a binary
 */
record Dbt(Path executable, List<Path> libraries) {
    static Dbt at(Path executable) {
        Path real;
        try {
            real = executable.toRealPath();
        } catch (IOException unreadable) {
            real = executable;
        }
        List<Path> libraries = Disk.list(real.resolveSibling("../lib").normalize()).stream()
                .map(python -> python.resolve("site-packages"))
                .filter(library -> Files.isDirectory(library.resolve("dbt")))
                .toList();
        return new Dbt(real, libraries);
    }

    boolean hasAdapter(String type) {
        return libraries.stream().anyMatch(library -> Files.isDirectory(library.resolve("dbt/adapters/" + type)));
    }

    /** Changes whenever dbt or an adapter is replaced. */
    String identity() {
        return executable + " " + executable.toFile().lastModified() + " " + packages();
    }

    /** dbt's packages with their versions, such as {@code dbt_core-1.12.8}. */
    List<String> packages() {
        return libraries.stream()
                .flatMap(library -> Disk.list(library).stream())
                .map(entry -> entry.getFileName().toString())
                .filter(name -> name.startsWith("dbt") && name.endsWith(".dist-info"))
                .map(name -> name.substring(0, name.lastIndexOf('.')))
                .toList();
    }

    /** The Python of its environment, through which it starts faster and ends when DVT does. */
    Optional<Path> python() {
        return Optional.of(executable.resolveSibling("python"))
                .filter(python -> !libraries.isEmpty() && Files.isExecutable(python));
    }
}
