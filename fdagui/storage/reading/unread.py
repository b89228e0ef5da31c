"""Formats that are recognised but not read, and how to get a readable file from each."""

from pathlib import Path

_AS_TEXT = "export it as text or CSV"
_BY_EXTENSION = {
    ".jws .jrs .jwb": ("a JASCO spectrum", f"In Spectra Manager, {_AS_TEXT}"),
    ".srs": ("a Thermo OMNIC series", "In OMNIC, split it, and save the spectra as SPG"),
    ".fsm .lsc": ("a PerkinElmer image or line scan", "In its program, save the spectra as SP"),
    ".ispd .smf": ("a Shimadzu infrared spectrum", f"In LabSolutions IR, {_AS_TEXT}"),
    ".lcd .gcd .qgd": ("a Shimadzu chromatogram", "In LabSolutions, export it as ASCII"),
    ".l6s .l6m .ngs .ngc": ("a Horiba LabSpec file", "In LabSpec, save it as text or SPC"),
    ".wip .wid": ("a WITec project", "In WITec Project, export the spectra as a table or SPC"),
    ".spe": ("a Princeton Instruments file", f"In LightField or WinSpec, {_AS_TEXT}"),
    ".sif": ("an Andor file", "In Solis, export it as ASCII"),
    ".dsw .bsw .dkn .bkn": ("an Agilent Cary file", "In WinUV, save it as Spreadsheet ASCII (CSV)"),
    ".ch .uv": ("an Agilent chromatogram", "In ChemStation or OpenLab, export the signal as CSV"),
    ".procspec": ("an Ocean Optics spectrum", "In OceanView, save it as ASCII"),
    ".nir .cal": ("a FOSS file", f"In WinISI, {_AS_TEXT}"),
    ".unsb .00d": ("an Unscrambler file", "In Unscrambler, export it as ASCII or MATLAB"),
    ".brml": ("a Bruker diffraction scan", "In DIFFRAC.EVA, export it as XY"),
    ".rasx": ("a Rigaku diffraction scan", f"In SmartLab Studio, {_AS_TEXT}"),
    ".raw": ("an instrument's raw file", f"In the instrument's program, {_AS_TEXT}"),
    ".mpr": ("a BioLogic file", "In EC-Lab, export it as text (.mpt)"),
    ".tri": ("a TA Instruments file", "In TRIOS, export it as text or Excel"),
    ".ngb-ss3 .ngb-sd7 .ngb-st9": ("a NETZSCH measurement", "In Proteus, export it as ASCII"),
    ".xpt": ("a BioTek experiment or SAS transport file", f"In Gen5 or SAS, {_AS_TEXT}"),
    ".pda .sda": ("a SoftMax Pro document", f"In SoftMax Pro, {_AS_TEXT}"),
    ".mzml .mzxml .wiff": ("a mass spectrometry run", "Export its chromatogram or spectra as CSV"),
    ".abf": ("an Axon recording", "In Clampfit, save it as text (ATF)"),
    ".acq": ("a BIOPAC recording", "In AcqKnowledge, save it as EDF, MATLAB or text"),
    ".adicht": ("a LabChart recording", "In LabChart, export it as text or MATLAB"),
    ".hea": ("the header of a WFDB record", "Convert the record with wfdb2mat or mit2edf"),
    ".vhdr .fif": ("an EEG or MEG recording", "In its program, export it as EDF"),
    ".tdms": ("a LabVIEW TDMS file", "Open it with NI's Excel add-in, and save it as .xlsx"),
    ".opj .opju": ("an Origin project", "In Origin, export the worksheet as ASCII or Excel"),
    ".pzf .pzfx .prism": ("a GraphPad Prism project", "In Prism, export the data table as CSV"),
    ".sav .dta .sas7bdat .jmp": ("a statistics program's file", f"In that program, {_AS_TEXT}"),
    ".numbers": ("an Apple Numbers document", "In Numbers, export it as Excel or CSV"),
    ".h5 .hdf5 .nc .cdf .nxs": ("an HDF5 or netCDF file", "Save its curves as CSV or NumPy (.npz)"),
    ".parquet .feather": ("an Arrow table", "Save it as CSV, or use Dataset.from_pandas"),
    ".pkl .pickle": ("a Python pickle, which is not safe to load", "Save it as CSV or .npz"),
    ".json .xml .html .htm": ("structured text, not a table", "Save its curves as CSV"),
    ".7z .rar .tar .tgz": ("an archive of another kind than ZIP", "Unpack it, and open the folder"),
    ".pdf .docx .doc .pptx": ("a document", "Copy its table into a spreadsheet"),
    ".png .jpg .jpeg .tif .tiff": ("a picture", "Export the numbers that it was drawn from"),
}  # fmt: skip
_FORMATS = {end: own for ends, own in _BY_EXTENSION.items() for end in ends.split()}
_TEXT = (".mzml", ".mzxml", ".hea", ".vhdr", ".pzfx", ".json", ".xml", ".html", ".htm", ".pdf")
"""The others are binary. A text file with one of their extensions may well be a table."""
_SIGNATURES = {b"\x89HDF": ".h5", b"%PDF": ".pdf", b"<?xml": ".xml", b"\x89PNG": ".png"}


def unread_format(path: Path, head: bytes) -> str:
    """A sentence that names the format and the way out of it, or '' if it is not known."""
    end = path.suffix.lower()
    if end not in _FORMATS or not (b"\0" in head or end in _TEXT):
        end = next((own for start, own in _SIGNATURES.items() if head.startswith(start)), "")
    return "It is {}, which fdagui does not read. {}.".format(*_FORMATS[end]) if end else ""
