"""Teaching the device a new language: sheets go out to a bilingual, and come back as a pack and a corpus."""
