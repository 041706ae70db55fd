package dev.dvt.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A tmpfs that can be filled up, or a plain folder where this user may not mount one. */
final class SmallDisk implements AutoCloseable {
    private final Path folder;
    private final boolean mounted;

    SmallDisk(Path folder) throws IOException {
        this.folder = Files.createDirectories(folder);
        mounted = succeeds("mount", "-t", "tmpfs", "-o", "size=128m", "dvt-test", folder.toString());
    }

    Path folder() {
        return folder;
    }

    boolean canFill() {
        return mounted;
    }

    /** Takes all the space but so many bytes. */
    void fill(int spared) throws IOException {
        assertThat(mounted).as("the folder has a disk of its own").isTrue();
        try (FileChannel filler = FileChannel.open(filler(), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            ByteBuffer block = ByteBuffer.allocateDirect(1 << 20);
            try {
                while (true) {
                    filler.write(block.clear());
                }
            } catch (IOException full) {
                filler.truncate(filler.size() - spared);
            }
        }
    }

    void free() throws IOException {
        Files.delete(filler());
    }

    private Path filler() {
        return folder.resolve("filler");
    }

    private static boolean succeeds(String... command) {
        try {
            return new ProcessBuilder(command).start().onExit().join().exitValue() == 0;
        } catch (IOException noSuchProgram) {
            return false;
        }
    }

    @Override
    public void close() {
        if (mounted) {
            succeeds("umount", "--lazy", folder.toString());
        }
    }
}
