package dev.dvt.connectors.files;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

public final class TextFiles {
    private static final int BYTE_ORDER_MARK = 0xFEFF;

    private TextFiles() {}

    /** The file as UTF-8, after any byte order mark. */
    public static BufferedReader open(Path file) throws IOException {
        BufferedReader text = Files.newBufferedReader(file);
        try {
            text.mark(1);
            if (text.read() != BYTE_ORDER_MARK) {
                text.reset();
            }
            return text;
        } catch (IOException failure) {
            text.close();
            throw FileErrors.unreadable(file, failure);
        }
    }
}
