package dev.dvt.federation.store;

import java.nio.file.Path;
import java.util.function.Consumer;

/** The local folder with the files of one attempt. Nobody is given the folder until it is whole. */
final class LocalCopy {
    private final String key;
    private final Path folder;
    private boolean whole;

    LocalCopy(String key, Path folder, boolean whole) {
        this.key = key;
        this.folder = folder;
        this.whole = whole;
    }

    String key() {
        return key;
    }

    /** The folder, filled first if need be. Other callers wait meanwhile. */
    synchronized Path folder(Consumer<Path> fill) {
        if (!whole) {
            try {
                fill.accept(folder);
                whole = true;
            } finally {
                if (!whole) {
                    remove();
                }
            }
        }
        return folder;
    }

    synchronized void remove() {
        whole = false;
        LocalFiles.deleteTree(folder);
    }
}
