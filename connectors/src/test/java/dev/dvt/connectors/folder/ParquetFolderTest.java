package dev.dvt.connectors.folder;

class ParquetFolderTest extends FolderContract {
    ParquetFolderTest() {
        super("parquet");
    }
}
