package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Where the commands that write a project's own files put them. */
final class ProjectFiles {
    private ProjectFiles() {}

    static Path modelFolder(Project project) {
        return project.layout().modelPaths().stream()
                .findFirst()
                .map(folder -> project.directory().resolve(folder).normalize())
                .orElseThrow(() -> new DvtException(
                        ErrorCode.INVALID_PROJECT,
                        "Cannot tell where to write, model-paths is empty in " + Layout.FILE,
                        "add a folder to it"));
    }

    /** A link that leads nowhere is a user's file too. */
    static boolean exists(Path file) {
        return Files.exists(file, LinkOption.NOFOLLOW_LINKS);
    }
}
