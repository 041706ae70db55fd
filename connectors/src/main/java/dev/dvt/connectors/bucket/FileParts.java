package dev.dvt.connectors.bucket;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Sends files to one bucket in parts, a few at a time. */
public final class FileParts {
    /** Sends one part, whose number counts from 1. */
    public interface Sender<T> {
        T send(int number, byte[] content);
    }

    private static final long PART_BYTES = 8L << 20;
    private static final int MOST_PARTS = 10_000;
    private static final int PARTS_AT_ONCE = 4;

    /** A part is in memory while it is sent, so the limit holds for all files together. */
    private final Semaphore sending = new Semaphore(PARTS_AT_ONCE);

    public static boolean isOnePart(Path file) {
        return file.toFile().length() <= PART_BYTES;
    }

    /** Gives the answers in the order of the parts, of which there is at least one. */
    public <T> List<T> send(Path file, Sender<T> sender) {
        long size = file.toFile().length();
        long partBytes = Math.max(PART_BYTES, Math.ceilDiv(size, MOST_PARTS));
        return IntStream.rangeClosed(1, Math.max(1, Math.toIntExact(Math.ceilDiv(size, partBytes))))
                .boxed()
                .gather(Gatherers.mapConcurrent(PARTS_AT_ONCE, number -> {
                    long start = (number - 1) * partBytes;
                    sending.acquireUninterruptibly();
                    try {
                        return sender.send(
                                number, read(file, start, Math.toIntExact(Math.min(partBytes, size - start))));
                    } finally {
                        sending.release();
                    }
                }))
                .toList();
    }

    private static byte[] read(Path file, long start, int length) {
        try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
            byte[] part = new byte[length];
            in.seek(start);
            in.readFully(part);
            return part;
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        }
    }
}
