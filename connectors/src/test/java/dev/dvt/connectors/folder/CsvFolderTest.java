package dev.dvt.connectors.folder;

class CsvFolderTest extends FolderContract {
    CsvFolderTest() {
        super("csv");
    }
}
