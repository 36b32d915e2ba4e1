import pytest

from gibench.datasets.folder import Folder
from gibench.errors import InputError


@pytest.fixture
def folder(copy):
    def make(*files):
        for file in files:
            copy(f"photos/{file}")
        return copy("photos/README.txt").parent

    return make


def test_each_image_takes_the_label_of_its_folder(folder):
    images = ("Female/é.JPG", "men/2020/b.png", "non-binary/c.webp", "loose.jpg")
    path = folder(*images, "men/._b.png", "men/Thumbs.db", ".cache/d.jpg", "__MACOSX/men/b.png")
    frame = Folder(path).load().frame
    assert frame.set_index("id")["gender"].to_dict() == dict(
        zip(images, ("female", "male", "non-binary", "unknown"), strict=True)
    )
    assert frame["image"].tolist() == [f"{path}/{file}" for file in frame["id"]]


def test_folders_named_by_codes_need_a_meaning(folder):
    path = folder("0/a.jpg", "1/b.jpg")
    with pytest.raises(InputError, match=r"folder 0, 1 in .*--labels"):
        Folder(path).load()
    assert Folder(path, "0=male,1=female").load().frame["gender"].tolist() == ["male", "female"]


def test_inner_folders_can_stand_for_people(folder):
    path = folder(
        "female/1/a.jpg", "female/1/b.jpg", "female/c.jpg", "female/d.jpg", "male/1/a.jpg"
    )
    assert "person" not in Folder(path).load().frame
    assert Folder(path, people=True).load().frame["person"].tolist() == ["1", "1", "2", "3", "4"]


def test_a_linked_folder_is_read_and_a_loop_ends(folder, copy):
    path = folder("female/a.jpg")
    (path / "male").symlink_to(copy("elsewhere/b.jpg").parent)
    (path / "female" / "again").symlink_to(path)
    assert Folder(path).load().frame["id"].tolist() == ["female/a.jpg", "male/b.jpg"]


@pytest.mark.parametrize(
    ("files", "message"), [((), "no images"), (("a.jpg",), "needs the folders female and male")]
)
def test_a_folder_without_labelled_images_is_refused(folder, files, message):
    with pytest.raises(InputError, match=message):
        Folder(folder(*files)).load()


def test_the_checksum_follows_the_list_of_images(folder):
    before = Folder(folder("female/a.jpg")).checksums()
    assert Folder(folder("female/a.jpg")).checksums() == before
    assert Folder(folder("male/b.jpg")).checksums() != before
