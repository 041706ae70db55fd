package dev.dvt.activities;

import dev.dvt.federation.store.Archive;
import dev.dvt.federation.store.Store;
import dev.dvt.project.Project;
import dev.dvt.project.Submission;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run was asked to do.
 *
 * @param arguments every flag in force, spelled out, so that another process needs none of the submitter's variables
 * @param origin the project's folder on the submitter's machine, which relative paths in a profile start from
 * @param snapshot the digest of the project's files, which lie beside this record; null for an embedded run
 * @param queue the task queue of the workers that were chosen for it; null for an embedded run
 * @param startedAt in milliseconds since 1970
 */
public record RunRequest(
        String verb,
        List<String> arguments,
        String origin,
        @Nullable String snapshot,
        @Nullable String queue,
        long startedAt) {
    public boolean submitted() {
        return snapshot != null;
    }

    /** Stores the command with a snapshot of the project under the key, unless the key is taken. */
    public static RunRequest snapshot(Project project, String queue, Store store, String key) {
        return store.once(
                key,
                RunRequest.class,
                folder -> new RunRequest(
                        project.invocation().verb(),
                        Submission.arguments(project),
                        project.directory().toString(),
                        Archive.pack(Submission.files(project), folder),
                        queue,
                        System.currentTimeMillis()));
    }

    public static RunRequest embedded(Project project, Store store, String key) {
        return store.once(
                key,
                RunRequest.class,
                _ -> new RunRequest(
                        project.invocation().verb(),
                        project.invocation().explicitArguments(),
                        project.directory().toString(),
                        null,
                        null,
                        System.currentTimeMillis()));
    }
}
